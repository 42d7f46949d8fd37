package io.rowferry.connectors.oracle;

import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An identity column.
 *
 * @param generation {@code ALWAYS}, {@code BY DEFAULT} or {@code BY DEFAULT ON NULL}
 * @param options the options as the data dictionary lists them, such as {@code START WITH: 1,
 *     INCREMENT BY: 1}
 */
record IdentityColumn(String column, String generation, String options) {

  String option(String name) {
    Matcher value = Pattern.compile(name + ": ([^,\\s]+)").matcher(options);
    if (!value.find()) {
      throw new IllegalStateException("No " + name + " in " + options);
    }
    return value.group(1);
  }

  /** Lists every option, so that none is reset to its default. */
  String clause(String newGeneration, String start) {
    String cache = option("CACHE_SIZE");
    return "GENERATED %s AS IDENTITY (%sINCREMENT BY %s MAXVALUE %s MINVALUE %s %s %s)"
        .formatted(
            newGeneration,
            start,
            option("INCREMENT BY"),
            option("MAX_VALUE"),
            option("MIN_VALUE"),
            option("CYCLE_FLAG").equals("Y") ? "CYCLE" : "NOCYCLE",
            cache.equals("0") ? "NOCACHE" : "CACHE " + cache);
  }

  String alter(SqlDialect dialect, TableName table, String newGeneration, String start) {
    return "ALTER TABLE %s MODIFY (%s %s)"
        .formatted(dialect.qualified(table), dialect.quote(column), clause(newGeneration, start));
  }
}
