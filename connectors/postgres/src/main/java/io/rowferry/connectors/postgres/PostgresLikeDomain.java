package io.rowferry.connectors.postgres;

import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;

/**
 * A domain over text whose LIKE ignores the case of A to Z, while its other comparisons do not.
 * Like an extension, it is shared by all migrations into its schema, and a restart leaves it there.
 */
record PostgresLikeDomain(SqlConnection connection, String schema) {
  private static final String NAME = "ilike_text";
  private static final String TEXT = "pg_catalog.text";
  private static final String VARCHAR = "pg_catalog.varchar";

  private static final String OTHER_TYPE =
      "SELECT 1 FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace WHERE n.nspname = ? AND t.typname = ?"
          + " AND NOT (t.typbasetype = 'text'::regtype AND EXISTS (SELECT FROM pg_operator WHERE oprname = '~~' AND oprleft = t.oid))";

  String sql() {
    return qualified(NAME);
  }

  PlannedObject plan() {
    SqlDialect dialect = connection.dialect();
    List<String> statements = new ArrayList<>(List.of("CREATE DOMAIN " + sql() + " AS " + TEXT));
    // The server prefers a domain's operator to that of text only if both operands match exactly.
    for (String pattern : List.of(sql(), TEXT, VARCHAR)) {
      statements.addAll(operators(sql(), pattern, " COLLATE pg_catalog.\"C\"", "~~*"));
    }
    // Two varchars have no LIKE of their own, and would otherwise get the domain's.
    statements.addAll(operators(VARCHAR, VARCHAR, "", "~~"));
    String name = new TableName(schema, NAME).toString();
    PlannedObject.Builder object =
        PlannedObject.builder("domain:" + name, "domain", name)
            .statement(
                SchemaPhase.BEFORE_LOAD,
                "DO "
                    + dialect.literal(
                        "BEGIN IF to_regtype("
                            + dialect.literal(sql())
                            + ") IS NULL THEN\n"
                            + String.join(";\n", statements)
                            + ";\nEND IF; END"));
    if (!connection.texts(OTHER_TYPE, schema, NAME).isEmpty()) {
      object.manual(
          "Text columns need a domain named "
              + name
              + ", and the target has another type or a table with that name. Rename it, or choose another schema with --sink-schema.");
    }
    return object
        .note(
            "Text columns have this type, so that LIKE ignores the case of A to Z. That holds only while "
                + schema
                + " is on the application's search_path.")
        .build();
  }

  /** LIKE and NOT LIKE for one pair of types, which call the server's {@code operator}. */
  private List<String> operators(String left, String right, String collation, String operator) {
    List<String> statements = new ArrayList<>();
    for (String not : List.of("", "!")) {
      String function = qualified(NAME + (not.isEmpty() ? "_like" : "_not_like"));
      String signature = function + "(" + left + ", " + right + ")";
      statements.add(
          "CREATE FUNCTION %s RETURNS boolean LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS 'SELECT $1::%s%s OPERATOR(pg_catalog.%s) $2::%2$s'"
              .formatted(signature, TEXT, collation, not + operator));
      statements.add("GRANT EXECUTE ON FUNCTION " + signature + " TO PUBLIC");
      statements.add(
          "CREATE OPERATOR %s.%s~~ (LEFTARG = %s, RIGHTARG = %s, FUNCTION = %s)"
              .formatted(connection.dialect().quote(schema), not, left, right, function));
    }
    return statements;
  }

  private String qualified(String name) {
    return connection.dialect().qualified(new TableName(schema, name));
  }
}
