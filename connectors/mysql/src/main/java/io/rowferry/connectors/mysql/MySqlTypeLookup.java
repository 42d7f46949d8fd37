package io.rowferry.connectors.mysql;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.sink.TypeLookup;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Knows the types that an override may name. The server cannot describe a type without creating a
 * column, and it silently replaces some, such as FLOAT(30), so they are listed here.
 */
record MySqlTypeLookup(SqlConnection connection) implements TypeLookup {
  private static final Map<String, String> ALIASES =
      Map.of(
          "integer",
          "int",
          "bool",
          "tinyint(1)",
          "boolean",
          "tinyint(1)",
          "numeric",
          "decimal",
          "dec",
          "decimal");
  private static final Pattern TEXT =
      Pattern.compile("(var)?char\\(\\d+\\)|(tiny|medium|long)?text");
  private static final Pattern OTHERS =
      Pattern.compile(
          "((tiny|small|medium|big)?int(\\(\\d+\\))?|decimal(\\(\\d+(,\\d+)?\\))?|float|double)( unsigned)?"
              + "|((var)?binary|bit)\\(\\d+\\)|(tiny|medium|long)?blob"
              + "|(time|datetime|timestamp)(\\([0-6]\\))?|date|year|json");

  @Override
  public Optional<TargetType> find(String name) {
    String written =
        name.toLowerCase(Locale.ROOT).replaceAll(" +(?=[(),\\d])", "").replaceAll(" +", " ");
    String word = written.replaceFirst("\\W.*", "");
    String type = ALIASES.getOrDefault(word, word) + written.substring(word.length());
    ServerFlavor server = ServerFlavor.of(connection);
    if (TEXT.matcher(type).matches()) {
      return Optional.of(
          TargetType.of(
              type + " COLLATE " + server.exactCollation(), server.type(type), Collation.EXACT));
    }
    if (type.equals("json") && server.equals(ServerFlavor.MARIADB)) {
      // MariaDB keeps the text as it is.
      return Optional.of(TargetType.of(type, ValueType.of(Kind.JSON), Collation.EXACT));
    }
    return Optional.of(type)
        .filter(OTHERS.asMatchPredicate())
        .map(sql -> TargetType.of(sql, server.type(sql), Collation.EXACT));
  }

  @Override
  public List<String> widest() {
    return List.of("decimal(65,30)", "longtext", "longblob");
  }
}
