package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The tables that a query names, itself or through views, for an engine that does not explain a
 * query to every account.
 */
public final class NamedTables {
  private final List<String> searchPath;
  private final List<Text> texts = new ArrayList<>();

  /** Some SQL, and the schema in which its names are looked for first. */
  private record Text(String schema, String sql) {}

  /** Follows the query into each of the views and synonyms that it names. */
  public NamedTables(
      String query,
      List<String> searchPath,
      List<TableName> views,
      Function<TableName, String> definition) {
    this.searchPath = searchPath;
    texts.add(new Text("", unquoted(query)));
    Set<TableName> followed = new HashSet<>();
    for (int i = 0; i < texts.size(); i++) {
      for (TableName view : views) {
        if (names(texts.get(i), view) && followed.add(view)) {
          texts.add(new Text(view.schema(), unquoted(definition.apply(view))));
        }
      }
    }
  }

  /** True also where only a column or an alias has the table's name. */
  public boolean include(TableName table) {
    return texts.stream().anyMatch(text -> names(text, table));
  }

  /** The query and the definitions of its views. */
  public String text() {
    return texts.stream().map(Text::sql).collect(joining("\n"));
  }

  private boolean names(Text text, TableName table) {
    boolean bare = table.schema().equals(text.schema()) || searchPath.contains(table.schema());
    // Two dots leave the schema out: database..table.
    String before =
        "(?<!\\w)"
            + Pattern.quote(unquoted(table.schema()))
            + "\\s*\\.\\s*"
            + (bare ? "|(?<![\\w.])|\\.\\." : "");
    return Pattern.compile(
            "(?iU)(?:" + before + ")" + Pattern.quote(unquoted(table.name())) + "(?!\\w)")
        .matcher(text.sql())
        .find();
  }

  private static String unquoted(String sql) {
    return sql.replaceAll("(?<=[\\w*])[\"\\[](?=\\w)|(?<=\\w)[\"\\]](?=\\w)", " ")
        .replaceAll("[\"\\[\\]]", "");
  }
}
