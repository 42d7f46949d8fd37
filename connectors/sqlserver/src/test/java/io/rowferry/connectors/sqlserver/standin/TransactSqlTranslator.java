package io.rowferry.connectors.sqlserver.standin;

import static java.util.stream.Collectors.joining;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.Stream;

/** Translates the T-SQL that H2's SQL Server mode does not accept. */
record TransactSqlTranslator(TransactSqlBatch script, TdsSession session) {
  private static final String FUNCTIONS =
      Stream.of(BuiltinFunctions.class.getMethods())
          .filter(method -> method.getDeclaringClass() == BuiltinFunctions.class)
          .map(method -> BuiltinFunctions.alias(method.getName()).substring(3))
          .collect(joining("|"));

  String translate(String statement) {
    if (TransactSqlBatch.matcher(" LIMIT \\d|\\| \\||\\bTRUE\\b", statement).find()) {
      throw new TdsError(102, "Incorrect syntax: " + script.asWritten(statement));
    }
    // H2 has no shared lock on a row.
    String locking =
        statement.contains(" XLOCK )") || statement.contains(" REPEATABLEREAD )")
            ? " FOR UPDATE"
            : "";
    String sql =
        TransactSqlBatch.matcher(
                " WITH \\( (ROWLOCK|HOLDLOCK|TABLOCKX)[^)]*\\)| COLLATE \\w+", statement)
            .replaceAll("")
            .replace("COUNT_BIG (", "COUNT (")
            .replace("%%physloc%%", "_ROWID_")
            .replace(
                "GETDATE ( )", script.mark("TIMESTAMP '" + LocalDateTime.now(ZoneOffset.UTC) + "'"))
            .replace("@@SPID", String.valueOf(session.id))
            .replace("@@TRANCOUNT", "1")
            .replace("@@SERVERNAME", "DB_NAME ( )")
            .replace("value AS n FROM GENERATE_SERIES", "CAST ( X AS int ) AS n FROM SYSTEM_RANGE");
    sql = TransactSqlBatch.matcher("\\b(" + FUNCTIONS + ") \\(", sql).replaceAll("PUBLIC.SS_$1 (");
    sql =
        TransactSqlBatch.matcher("\\bsys\\.(\\w+)", sql)
            .replaceAll(view -> script.mark(SystemViews.select(view.group(1), session)));
    return script.inH2(casts(sql, statement)) + locking;
  }

  private String casts(String sql, String statement) {
    Matcher call = TransactSqlBatch.matcher("\\b(CAST|CONVERT) \\(", sql);
    if (!call.find()) {
      return sql;
    }
    String whole = TransactSqlBatch.enclosed(sql, call.end() - 1);
    String inner = whole.substring(2, whole.length() - 2);
    boolean cast = call.group(1).equalsIgnoreCase("CAST");
    List<String> parts = TransactSqlBatch.split(inner, cast ? "AS" : ",");
    String operand = parts.get(cast ? 0 : 1);
    TdsType type = TdsType.parse(parts.get(cast ? 1 : 0), null);
    String value = casts(operand, statement);
    String converted =
        switch (type.name()) {
          case "varchar", "nvarchar" ->
              "PUBLIC.SS_TO_TEXT(%s, %d, %s, %d)"
                  .formatted(
                      value,
                      type.size(),
                      parts.size() > 2 ? parts.get(2) : "0",
                      digits(operand, statement));
          case "varbinary" -> "PUBLIC.SS_TO_BYTES(" + value + ", " + type.size() + ")";
          // H2 would convert the value to the session's zone, but SQL Server only drops the offset.
          case "datetime2" ->
              "CAST(LEFT(PUBLIC.SS_TO_TEXT(" + value + ", -1, 0, 7), 27) AS " + type.inH2() + ")";
          default -> "CAST(" + value + " AS " + type.inH2() + ")";
        };
    return sql.substring(0, call.start())
        + converted
        + casts(sql.substring(call.end() - 1 + whole.length()), statement);
  }

  /** H2's values do not carry their column's number of fractional digits. */
  private int digits(String operand, String statement) {
    return TransactSqlBatch.matcher("FROM (" + TransactSqlBatch.NAME + ")", statement)
        .results()
        .flatMap(from -> session.contents.find(script.table(from.group(1))).stream())
        .flatMap(table -> table.fields.stream())
        .filter(field -> field.name().equals(script.value(operand)))
        .mapToInt(field -> Math.min(7, field.type().scale()))
        .findFirst()
        .orElse(7);
  }
}
