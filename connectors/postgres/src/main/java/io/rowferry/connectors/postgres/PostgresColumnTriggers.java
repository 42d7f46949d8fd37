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
import java.util.List;

/** Writes the triggers that give a column a value in cases that a default does not cover. */
record PostgresColumnTriggers(SqlDialect dialect, TargetTable table, TargetColumn column) {
  /** No engine that has such columns can store this value. */
  private static final String MARK = "'-infinity'";

  /** The operator compares the stored bytes, so a change of letter case in a citext counts. */
  private static final String UPDATE_BODY =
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

  /**
   * The sequence is looked up for each row, so that the table can be renamed. The test of the type
   * keeps the checks of someone else's domain from running with the owner's rights.
   */
  private static final String NUMBER_BODY =
      """
      BEGIN
        IF pg_typeof(NEW.%s) IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype, 'numeric'::regtype) THEN
          NEW.%1$s := nextval(pg_get_serial_sequence(TG_RELID::regclass::text, %s));
        END IF;
        RETURN NEW;
      END""";

  private static final String SET_BODY =
      """
      DECLARE
        given text[] := string_to_array(%3$s(NEW.%1$s::text), ',');
        members text[] := ARRAY(
          SELECT label FROM unnest(ARRAY[%2$s]) WITH ORDINALITY labels(label, place)
          WHERE %3$s(label) = ANY (given) ORDER BY place);
      BEGIN
        IF given <@ ARRAY(SELECT %3$s(member) FROM unnest(members) member) THEN
          NEW.%1$s := array_to_string(members, ',');
        END IF;
        RETURN NEW;
      END""";

  /**
   * Sets a timestamp when an UPDATE changes its row, unless the UPDATE sets the timestamp itself.
   *
   * <p>A trigger cannot tell {@code SET stamp = stamp} from a statement that omits the column, but
   * {@code UPDATE OF} fires only for the first. So three triggers run, in the order of their names.
   * The first marks a changed row, the second takes the mark back if the statement names the
   * column, and the third replaces a remaining mark with the time.
   */
  void onUpdate(String value, String name, PlannedObject.Builder object) {
    String stamp = dialect.quote(column.name());
    // A generated column has no value yet in NEW, and would always count as changed.
    String generated =
        table.columns().stream()
            .filter(other -> other.generation() != null)
            .map(other -> "\n    proposed.%s := OLD.%1$s;".formatted(dialect.quote(other.name())))
            .collect(joining());
    String marked = "NEW." + stamp + " = " + MARK;
    String function =
        function(name, "", UPDATE_BODY.formatted(generated, stamp, MARK, value), object);
    object
        .statement(
            SchemaPhase.FINAL,
            trigger(1, "mark", "", "NEW." + stamp + " IS NOT DISTINCT FROM OLD." + stamp, function))
        .statement(SchemaPhase.FINAL, trigger(2, "keep", " OF " + stamp, marked, function))
        .statement(SchemaPhase.FINAL, trigger(3, "set", "", marked, function));
  }

  /** Replaces the NULL that an INSERT or an UPDATE gives the column. */
  void onNull(String value, String name, PlannedObject.Builder object) {
    String quoted = dialect.quote(column.name());
    String function =
        function(
            name, "", "BEGIN\n  NEW." + quoted + " := " + value + ";\n  RETURN NEW;\nEND", object);
    object.statement(SchemaPhase.FINAL, nullTrigger("INSERT OR UPDATE OF " + quoted, function));
  }

  /**
   * Stores a set's members once each, in the order and the spelling of their labels. A value with
   * another member stays as it is, for the column's check to refuse.
   */
  void orderSet(List<String> labels, String name, PlannedObject.Builder object) {
    String quoted = dialect.quote(column.name());
    String fold = column.type().type().collation().ignoresCase() ? "lower" : "";
    String function =
        function(
            name,
            "",
            SET_BODY.formatted(
                quoted, labels.stream().map(dialect::literal).collect(joining(", ")), fold),
            object);
    object.statement(
        SchemaPhase.FINAL,
        "CREATE TRIGGER %s BEFORE INSERT OR UPDATE OF %s ON %s FOR EACH ROW WHEN (NEW.%2$s IS NOT NULL) EXECUTE FUNCTION %s()"
            .formatted(
                dialect.quote(
                    NameRules.shortened(
                            column.name(), PostgresNameRules.MAX_BYTES - "_members".length())
                        + "_members"),
                quoted,
                dialect.qualified(table.name()),
                function));
  }

  /**
   * Gives the next number to a row whose INSERT has NULL for the identity.
   *
   * <p>An identity needs no privilege on its sequence, but {@code nextval} does. So the function
   * runs with its owner's rights. A trigger fires without the EXECUTE privilege.
   */
  void numberNull(String name, PlannedObject.Builder object) {
    String body =
        NUMBER_BODY.formatted(dialect.quote(column.name()), dialect.literal(column.name()));
    String function =
        function(name, " SECURITY DEFINER SET search_path = pg_catalog, pg_temp", body, object);
    object
        .statement(SchemaPhase.FINAL, "REVOKE ALL ON FUNCTION " + function + "() FROM PUBLIC")
        .statement(SchemaPhase.FINAL, nullTrigger("INSERT", function));
  }

  private String nullTrigger(String events, String function) {
    String name =
        NameRules.shortened(column.name(), PostgresNameRules.MAX_BYTES - "_on_null".length())
            + "_on_null";
    return "CREATE TRIGGER %s BEFORE %s ON %s FOR EACH ROW WHEN (NEW.%s IS NULL) EXECUTE FUNCTION %s()"
        .formatted(
            dialect.quote(name),
            events,
            dialect.qualified(table.name()),
            dialect.quote(column.name()),
            function);
  }

  /** Adds the statement that creates a trigger function, and returns its qualified name. */
  private String function(String name, String options, String body, PlannedObject.Builder object) {
    String function = dialect.qualified(new TableName(table.name().schema(), name));
    object
        .creates(new TargetName(TargetName.Namespace.ROUTINE, table.name().schema(), name))
        .statement(
            SchemaPhase.FINAL,
            "CREATE FUNCTION "
                + function
                + "() RETURNS trigger LANGUAGE plpgsql"
                + options
                + " AS "
                + dollarQuoted(body));
    return function;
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
