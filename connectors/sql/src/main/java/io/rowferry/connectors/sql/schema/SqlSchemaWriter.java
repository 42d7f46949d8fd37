package io.rowferry.connectors.sql.schema;

import io.rowferry.connectors.schema.SchemaSequence;
import io.rowferry.connectors.schema.SchemaWriter;
import io.rowferry.connectors.schema.TargetColumn;
import io.rowferry.connectors.schema.TargetTable;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Base class for schema writers, with the statements that are standard SQL. */
public abstract class SqlSchemaWriter implements SchemaWriter {
  protected final SqlDialect dialect;

  protected SqlSchemaWriter(SqlDialect dialect) {
    this.dialect = dialect;
  }

  @Override
  public final String setDefault(TableName table, String column, String value) {
    return alter(table) + "ALTER COLUMN " + dialect.quote(column) + " SET DEFAULT " + value;
  }

  @Override
  public final String addCheck(TableName table, String name, String condition) {
    return addConstraint(table, name) + "CHECK (" + condition + ")";
  }

  protected final String alter(TableName table) {
    return "ALTER TABLE " + dialect.qualified(table) + " ";
  }

  protected final String addConstraint(TableName table, String name) {
    return alter(table) + "ADD CONSTRAINT " + dialect.quote(name) + " ";
  }

  /**
   * Writes the columns, then {@code keys}, and then the checks that restrict the columns' types.
   */
  protected final String createTable(
      TargetTable table, Function<TargetColumn, String> definition, List<String> keys) {
    List<String> parts = new ArrayList<>();
    table
        .columns()
        .forEach(
            column -> parts.add(dialect.quote(column.name()) + " " + definition.apply(column)));
    parts.addAll(keys);
    table.columns().stream()
        .filter(column -> column.type().restriction() != null)
        .forEach(
            column ->
                parts.add(
                    "CONSTRAINT "
                        + dialect.quote(column.restrictionName())
                        + " CHECK ("
                        + column.type().restriction()
                        + ")"));
    return "CREATE TABLE "
        + dialect.qualified(table.name())
        + " (\n  "
        + String.join(",\n  ", parts)
        + "\n)";
  }

  /** Limits beyond {@code largest} are cut to it, since no column of the target can hold more. */
  protected final String createSequence(TableName name, SchemaSequence sequence, long largest) {
    BigInteger limit = BigInteger.valueOf(largest);
    return "CREATE SEQUENCE %s INCREMENT BY %s MINVALUE %s MAXVALUE %s START WITH %s%s"
        .formatted(
            dialect.qualified(name),
            sequence.increment(),
            sequence.minimum().max(limit.negate()),
            sequence.maximum().min(limit),
            sequence.start().max(limit.negate()).min(limit),
            sequence.cycles() ? " CYCLE" : "");
  }
}
