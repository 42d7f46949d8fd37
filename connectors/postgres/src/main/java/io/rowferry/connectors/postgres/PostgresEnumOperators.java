package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.schema.NameRules;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;

/**
 * Operators that compare an enum with a text as a MySQL column does. The server prefers them for a
 * literal too, which it would otherwise read as an exact label, and refuse if it is none.
 */
public record PostgresEnumOperators(SqlDialect dialect, TableName type) {
  private static final String TEXT = "pg_catalog.text";
  private static final List<String> FUNCTIONS = List.of("label", "eq", "ne", "like", "not_like");

  /** Drops the operators, if the type has them. It cannot be dropped until they are gone. */
  public String drop() {
    return FUNCTIONS.stream()
        .map(this::signature)
        .collect(joining(", ", "DROP FUNCTION IF EXISTS ", " CASCADE"));
  }

  void create(Collation collation, PlannedObject.Builder object) {
    String fold = collation.ignoresCase() ? "pg_catalog.lower(%s)" : "%s";
    String given = collation.ignoresTrailingSpaces() ? "pg_catalog.rtrim($1)" : "$1";
    String label = qualified("label") + "($2)";
    String like = collation.ignoresCase() ? "~~*" : "~~";
    List<String> statements = new ArrayList<>();
    // It counts as immutable so that an index can be used. It still finds labels that come later.
    function(
        "label",
        dialect.qualified(type) + " IMMUTABLE STRICT",
        "l FROM pg_catalog.unnest(pg_catalog.enum_range(NULL::%s)) l WHERE %s = %s"
            .formatted(
                dialect.qualified(type), fold.formatted("l::" + TEXT), fold.formatted(given)),
        statements);
    // A text that is no label gives false rather than NULL.
    String equal =
        "$1 OPERATOR(pg_catalog.=) %1$s AND (%1$s IS NOT NULL OR $1 IS NULL OR $2 IS NULL)"
            .formatted(label);
    operator("=", "eq", "IMMUTABLE", equal, statements);
    operator("<>", "ne", "IMMUTABLE", "NOT (" + equal + ")", statements);
    operator("~~", "like", "STABLE", "$1::" + TEXT + " " + like + " $2", statements);
    operator("!~~", "not_like", "STABLE", "$1::" + TEXT + " !" + like + " $2", statements);
    FUNCTIONS.forEach(
        function ->
            object.creates(
                new TargetName(TargetName.Namespace.ROUTINE, type.schema(), name(function))));
    object.statement(
        SchemaPhase.BEFORE_LOAD,
        "DO " + dialect.literal("BEGIN\n" + String.join(";\n", statements) + ";\nEND"));
  }

  private void operator(
      String symbol, String function, String volatility, String body, List<String> statements) {
    function(function, "boolean " + volatility, body, statements);
    statements.add(
        "CREATE OPERATOR %s.%s (LEFTARG = %s, RIGHTARG = %s, FUNCTION = %s)"
            .formatted(
                dialect.quote(type.schema()),
                symbol,
                dialect.qualified(type),
                TEXT,
                qualified(function)));
  }

  private void function(String function, String returns, String body, List<String> statements) {
    statements.add(
        "CREATE FUNCTION %s RETURNS %s PARALLEL SAFE LANGUAGE sql AS %s"
            .formatted(signature(function), returns, dialect.literal("SELECT " + body)));
    statements.add("GRANT EXECUTE ON FUNCTION " + signature(function) + " TO PUBLIC");
  }

  private String signature(String function) {
    return qualified(function)
        + (function.equals("label") ? "(" : "(" + dialect.qualified(type) + ", ")
        + TEXT
        + ")";
  }

  private String qualified(String function) {
    return dialect.qualified(new TableName(type.schema(), name(function)));
  }

  private String name(String function) {
    String suffix = "_enum_" + function;
    return NameRules.shortened(type.name(), PostgresNameRules.MAX_BYTES - suffix.length()) + suffix;
  }
}
