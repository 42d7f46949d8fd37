package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.schema.NameRules;
import io.rowferry.connectors.schema.TargetColumn;
import io.rowferry.connectors.schema.TargetTable;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;

/**
 * Writes the triggers that set a timestamp when an UPDATE changes its row, unless the UPDATE sets
 * the timestamp itself.
 *
 * <p>A trigger cannot tell {@code SET stamp = stamp} from a statement that omits the column, but
 * {@code UPDATE OF} fires only for the first. So three triggers run, in the order of their names.
 * The first marks a changed row, the second takes the mark back if the statement names the column,
 * and the third replaces a remaining mark with the time.
 */
record PostgresUpdateTriggers(SqlDialect dialect, TargetTable table, TargetColumn column) {
  /** No engine that has such columns can store this value. */
  private static final String MARK = "'-infinity'";

  /** The operator compares the stored bytes, so a change of letter case in a citext counts. */
  private static final String BODY =
      """
      DECLARE
        proposed record;
      BEGIN
        IF TG_ARGV[0] = 'mark' THEN
          proposed := NEW;%s
          IF proposed *<> OLD THEN
            NEW.%s := %s;
          END IF;
        ELSIF TG_ARGV[0] = 'keep' THEN
          NEW.%2$s := OLD.%2$s;
        ELSE
          NEW.%2$s := %s;
        END IF;
        RETURN NEW;
      END""";

  void write(String value, String name, PlannedObject.Builder object) {
    String stamp = dialect.quote(column.name());
    String function = dialect.qualified(new TableName(table.name().schema(), name));
    // A generated column has no value yet in NEW, and would always count as changed.
    String generated =
        table.columns().stream()
            .filter(other -> other.generation() != null)
            .map(other -> "\n    proposed.%s := OLD.%1$s;".formatted(dialect.quote(other.name())))
            .collect(joining());
    String marked = "NEW." + stamp + " = " + MARK;
    object
        .creates(new TargetName(TargetName.Namespace.ROUTINE, table.name().schema(), name))
        .statement(
            SchemaPhase.FINAL,
            "CREATE FUNCTION "
                + function
                + "() RETURNS trigger LANGUAGE plpgsql AS "
                + dollarQuoted(BODY.formatted(generated, stamp, MARK, value)))
        .statement(
            SchemaPhase.FINAL,
            trigger(1, "mark", "", "NEW." + stamp + " IS NOT DISTINCT FROM OLD." + stamp, function))
        .statement(SchemaPhase.FINAL, trigger(2, "keep", " OF " + stamp, marked, function))
        .statement(SchemaPhase.FINAL, trigger(3, "set", "", marked, function));
  }

  private String trigger(
      int place, String action, String columns, String condition, String function) {
    String name =
        NameRules.shortened(
                column.name(), PostgresNameRules.MAX_BYTES - "_on_update_1_mark".length())
            + "_on_update_"
            + place
            + "_"
            + action;
    return "CREATE TRIGGER %s BEFORE UPDATE%s ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION %s('%s')"
        .formatted(
            dialect.quote(name),
            columns,
            dialect.qualified(table.name()),
            condition,
            function,
            action);
  }

  private String dollarQuoted(String body) {
    return body.contains("$") ? dialect.literal(body) : "$$\n" + body + "\n$$";
  }
}
