package io.rowferry.connectors.postgres.migration;

import static io.rowferry.connectors.sql.schema.OuterSql.NAME;
import static io.rowferry.connectors.sql.schema.OuterSql.QUALIFIED;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.SchemaPart;
import io.rowferry.connectors.migration.SchemaPart.Role;
import io.rowferry.connectors.migration.SchemaParts;
import io.rowferry.connectors.postgres.PostgresEnumOperators;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.sql.schema.OuterSql;
import io.rowferry.connectors.sql.schema.PartPattern;
import io.rowferry.connectors.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Splits the statements that pg_dump prints, and those of a conversion from another engine.
 *
 * @param triggersDisabled whether the session's writes bypass triggers and foreign keys
 */
public record PostgresSchemaParts(SqlDialect dialect, boolean triggersDisabled)
    implements SchemaParts {
  /** The states of the errors for a missing table, object, column, function and schema. */
  private static final Set<String> MISSING = Set.of("42P01", "42704", "42703", "42883", "3F000");

  private static final String NAMED = "(?<name>" + QUALIFIED + ")";
  private static final String TABLE = "(?<table>" + QUALIFIED + ")";
  private static final String ALTER = "ALTER TABLE (?<only>ONLY )?" + TABLE + "\\s+";
  private static final String COLUMN = ALTER + "ALTER COLUMN (?<column>" + NAME + ") ";
  private static final String ROUTINE =
      "CREATE (?<rest>(?<kind>FUNCTION|PROCEDURE) " + NAMED + "\\((?<arguments>_*)\\).*)";

  /** These would act a second time on each change that is applied. */
  private static final String ALWAYS_FIRES = ALTER + "ENABLE (ALWAYS|REPLICA) .*";

  private static final String ACTS_ON_WRITES =
      "CREATE (CONSTRAINT )?(TRIGGER|RULE) .*|" + ALTER + "ADD CONSTRAINT .* FOREIGN KEY .*";

  private static final List<PartPattern> PATTERNS =
      List.of(
          new PartPattern(
              "CREATE (?:UNIQUE )?INDEX (?<name>%s) ON (?:ONLY )?(?<table>(?<schema>%1$s)\\.%1$s) .*"
                  .formatted(NAME),
              Role.RULE,
              "index {name}",
              "DROP INDEX {schema}.{name}"),
          new PartPattern(
              "CREATE (?<kind>(?:MATERIALIZED )?VIEW) " + NAMED + ".*",
              Role.DEPENDENT,
              "view {name}",
              "DROP {kind} {name}"),
          new PartPattern(
              "CREATE (?:CONSTRAINT )?(?<kind>TRIGGER|POLICY) (?<name>%s) (?:.*? )?ON %s.*"
                  .formatted(NAME, TABLE),
              Role.DEPENDENT,
              "{kind} {name}",
              "DROP {kind} {name} ON {table}"),
          new PartPattern(
              "CREATE (?<kind>TYPE|DOMAIN|COLLATION|STATISTICS|EVENT TRIGGER) " + NAMED + "\\s.*",
              Role.OTHER,
              "{kind} {name}",
              "DROP {kind} {name}"),
          new PartPattern(
              ALTER + "ATTACH PARTITION " + NAMED + " .*",
              Role.OTHER,
              "partition {name}",
              "ALTER TABLE {table} DETACH PARTITION {name}"),
          new PartPattern(
              ALTER + "REPLICA IDENTITY .*",
              Role.OTHER,
              "replica identity",
              "ALTER TABLE ONLY {table} REPLICA IDENTITY DEFAULT"),
          new PartPattern(
              ALTER + "ENABLE ROW LEVEL SECURITY",
              Role.OTHER,
              "row security",
              "ALTER TABLE {table} DISABLE ROW LEVEL SECURITY"),
          new PartPattern(
              ALTER + "(?:ENABLE \\w+|DISABLE) TRIGGER " + NAMED,
              Role.OTHER,
              "state of trigger {name}",
              "ALTER TABLE {table} ENABLE TRIGGER {name}"),
          new PartPattern(
              ALTER + "CLUSTER ON .*",
              Role.OTHER,
              "cluster",
              "ALTER TABLE {table} SET WITHOUT CLUSTER"),
          new PartPattern(
              COLUMN + "SET STATISTICS .*",
              Role.SETTING,
              "statistics",
              "ALTER TABLE ONLY {table} ALTER COLUMN {column} SET STATISTICS -1"),
          new PartPattern(
              "ALTER SEQUENCE " + NAMED + " OWNED BY .*",
              Role.OTHER,
              "ownership of {name}",
              "ALTER SEQUENCE {name} OWNED BY NONE"),
          new PartPattern(
              "ALTER (?<name>.*) OWNER TO " + NAME,
              Role.OTHER,
              "owner of {name}",
              "ALTER {name} OWNER TO CURRENT_USER",
              "{all}"),
          new PartPattern(
              "COMMENT ON (?<name>.*) IS E?'_*'",
              Role.OTHER,
              "comment on {name}",
              "COMMENT ON {name} IS NULL",
              "{all}"),
          new PartPattern(
              "(?<scope>ALTER DEFAULT PRIVILEGES .*?)?GRANT (?<what>.*) TO (?<role>%s)(?: WITH GRANT OPTION)?"
                  .formatted(NAME),
              Role.OTHER,
              "{all}",
              "{scope}REVOKE {what} FROM {role}"),
          // These leave nothing behind that would change how the database behaves.
          new PartPattern(
              "(?:DO|REFRESH|CREATE SCHEMA|CREATE EXTENSION|ALTER INDEX .* ATTACH|ALTER .* SECURITY) .*",
              Role.OTHER,
              "{all}",
              ""));

  @Override
  public List<SchemaPart> of(List<String> statements) {
    if (statements.stream().anyMatch(statement -> statement.startsWith("SET LOCAL ROLE "))) {
      return List.of(
          SchemaPart.of(String.join("; ", statements), Role.OTHER, null, "", statements, null));
    }
    List<String> settings = new ArrayList<>();
    if (triggersDisabled) {
      // The source has run its own event triggers, and the log has what they wrote.
      settings.add("SET LOCAL session_replication_role = replica");
    }
    List<SchemaPart> parts = new ArrayList<>();
    List<OuterSql> all = statements.stream().flatMap(PostgresSchemaParts::split).toList();
    for (OuterSql statement : withKeyInOneStep(all)) {
      if (statement.matches("SET LOCAL .*")) {
        settings.add(statement.text());
      } else {
        boolean fires =
            statement.matches(ALWAYS_FIRES)
                || (!triggersDisabled && statement.matches(ACTS_ON_WRITES));
        parts(statement).forEach(part -> parts.add((fires ? part.byHand() : part).after(settings)));
      }
    }
    return parts;
  }

  @Override
  public boolean isMissing(StoreException failure) {
    return failure.getCause() instanceof SQLException cause
        && MISSING.contains(String.valueOf(cause.getSQLState()));
  }

  /** The body of a routine may have semicolons outside any quotes. */
  private static Stream<OuterSql> split(String text) {
    OuterSql sql = new OuterSql(text, false);
    return sql.matches(ROUTINE) ? Stream.of(sql) : sql.split(';').stream();
  }

  /** A conversion builds a key's index first if the table has others. It is the same key. */
  private static List<OuterSql> withKeyInOneStep(List<OuterSql> statements) {
    if (statements.size() != 2) {
      return statements;
    }
    return statements
        .get(1)
        .match("(?<key>.* PRIMARY KEY) USING INDEX .*")
        .flatMap(
            key ->
                statements
                    .get(0)
                    .match("CREATE UNIQUE INDEX .*(?<columns> \\(_*\\))")
                    .map(index -> new OuterSql(key.text("key") + index.text("columns"), false)))
        .map(List::of)
        .orElse(statements);
  }

  private List<SchemaPart> parts(OuterSql statement) {
    return statement
        .match("CREATE TYPE " + NAMED + " AS ENUM \\((?<labels>_*)\\)")
        .map(type -> enumType(statement, type))
        .orElseGet(
            () ->
                List.of(
                    ofTable(statement)
                        .or(() -> statement.match(ROUTINE).map(PostgresSchemaParts::routine))
                        .or(() -> sequence(statement))
                        .orElseGet(() -> PartPattern.part(PATTERNS, statement))));
  }

  private Optional<SchemaPart> ofTable(OuterSql statement) {
    return statement
        .match("CREATE (?<kind>(?:UNLOGGED )?TABLE) " + TABLE + " \\((?<body>_*)\\)(?<rest>.*)")
        .map(
            create ->
                table(create)
                    .table(
                        statement.text(),
                        create.sql("body"),
                        create.text("kind") + create.text("rest")))
        .or(
            () ->
                statement
                    .match(ALTER + "ADD CONSTRAINT (?<name>" + NAME + ") (?<rule>.*)")
                    .map(
                        add ->
                            table(add)
                                .constraint(add.name("name"), add.sql("rule"), add.text("only"))))
        .or(
            () ->
                statement
                    .match(COLUMN + "(?:SET|ADD) (?<value>(?:DEFAULT|GENERATED) .*)")
                    .map(set -> table(set).value(set.name("column"), set.text("value"))));
  }

  private PostgresTableParts table(OuterSql.Match statement) {
    return new PostgresTableParts(dialect, statement.table("table"));
  }

  private static SchemaPart routine(OuterSql.Match create) {
    String signature =
        create.sql("arguments").split(',').stream()
            .map(argument -> argument.match("(?<declared>.*?)(?: DEFAULT .*)?").orElseThrow())
            .map(argument -> argument.text("declared"))
            .collect(joining(", ", create.text("kind") + " " + create.text("name") + "(", ")"));
    String rest = create.text("rest");
    return SchemaPart.of(
            signature,
            Role.OTHER,
            null,
            rest,
            List.of("CREATE " + rest),
            List.of("DROP " + signature))
        .replacedBy(List.of("CREATE OR REPLACE " + rest));
  }

  /** CREATE leaves out the options that have their default, and ALTER must name them. */
  private static Optional<SchemaPart> sequence(OuterSql statement) {
    return statement
        .match("CREATE SEQUENCE " + NAMED + "(?<options>\\s.*)")
        .map(
            create ->
                SchemaPart.of(
                        "sequence " + create.text("name"),
                        Role.OTHER,
                        null,
                        statement.text(),
                        List.of(statement.text()),
                        List.of("DROP SEQUENCE " + create.text("name")))
                    .replacedBy(
                        List.of(
                            "ALTER SEQUENCE "
                                + create.text("name")
                                + create.text("options")
                                + (statement.matches(".*\\sAS .*") ? "" : " AS bigint")
                                + (statement.matches(".*\\sCYCLE") ? "" : " NO CYCLE"))));
  }

  /**
   * A label cannot be removed or moved. That is a part of its own, which fails if it is needed, so
   * that the new labels are added all the same.
   */
  private List<SchemaPart> enumType(OuterSql statement, OuterSql.Match create) {
    TableName type = create.table("name");
    String name = dialect.qualified(type);
    List<String> labels = create.sql("labels").split(',').stream().map(OuterSql::text).toList();
    String present =
        "ARRAY(SELECT enumlabel::text FROM pg_catalog.pg_enum WHERE enumtypid = %s::regtype ORDER BY enumsortorder)"
            .formatted(dialect.literal(name));
    List<String> additions = new ArrayList<>();
    for (int i = 0; i < labels.size(); i++) {
      String add = "ALTER TYPE " + name + " ADD VALUE IF NOT EXISTS " + labels.get(i);
      additions.add(
          i > 0
              ? add + " AFTER " + labels.get(i - 1)
              : block(
                  "EXECUTE %s || coalesce(' BEFORE ' || quote_literal((%s)[1]), '')"
                      .formatted(dialect.literal(add), present)));
    }
    String check =
        "IF %s <> ARRAY[%s]::text[] THEN RAISE 'A label of an enum type cannot be removed or moved.'; END IF"
            .formatted(present, String.join(", ", labels));
    SchemaPart created = PartPattern.part(PATTERNS, statement);
    return List.of(
        SchemaPart.of(
                created.id(),
                created.role(),
                null,
                created.definition(),
                created.add(),
                List.of(new PostgresEnumOperators(dialect, type).drop(), "DROP TYPE " + name))
            .replacedBy(additions),
        SchemaPart.of(
            "labels of " + name,
            Role.OTHER,
            null,
            created.definition(),
            List.of(block(check)),
            List.of()));
  }

  private String block(String statement) {
    return "DO " + dialect.literal("BEGIN " + statement + "; END");
  }
}
