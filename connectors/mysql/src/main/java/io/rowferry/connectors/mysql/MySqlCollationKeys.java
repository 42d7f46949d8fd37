package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.source.CollationKeys;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Uses the weights by which the server sorts, without the trailing spaces that it ignores. */
record MySqlCollationKeys(SqlConnection connection) implements CollationKeys {
  private static final int TEXTS_PER_STATEMENT = 200;
  private static final Pattern COLLATION = Pattern.compile(" COLLATE (([a-z0-9]+)_\\w+)$");

  @Override
  public List<String> of(Column column, List<String> texts) {
    Matcher collation = COLLATION.matcher(column.nativeType());
    if (!collation.find()) {
      return texts;
    }
    String value =
        "CONVERT(? USING %s) COLLATE %s".formatted(collation.group(2), collation.group(1));
    List<String> keys = new ArrayList<>();
    for (int first = 0; first < texts.size(); first += TEXTS_PER_STATEMENT) {
      List<String> some = texts.subList(first, Math.min(texts.size(), first + TEXTS_PER_STATEMENT));
      keys.addAll(
          connection.texts(
              IntStream.range(0, some.size())
                  .mapToObj(place -> "SELECT " + place + " AS place, " + value + " AS v")
                  .collect(
                      joining(
                          " UNION ALL ",
                          "SELECT hex(weight_string(IF(v = rtrim(v), rtrim(v), v))) FROM (",
                          ") given ORDER BY place")),
              some.toArray()));
    }
    return keys;
  }
}
