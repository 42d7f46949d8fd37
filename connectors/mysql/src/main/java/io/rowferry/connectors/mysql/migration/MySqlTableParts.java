package io.rowferry.connectors.mysql.migration;

import static io.rowferry.connectors.sql.schema.OuterSql.NAME;

import io.rowferry.connectors.migration.SchemaPart;
import io.rowferry.connectors.migration.SchemaPart.Role;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.sql.schema.OuterSql;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Makes the parts of one table: its columns, its keys, its constraints and its options. */
record MySqlTableParts(SqlDialect dialect, TableName table) {
  private static final String COLUMN =
      "(?<name>`_*`) (?<definition>(?<type>.+?)(?: (?:NOT NULL|NULL|DEFAULT|AUTO_INCREMENT|COMMENT|ON UPDATE|CHECK|INVISIBLE|/\\*!80023)\\b.*)?)";
  private static final String OPTIONS =
      "(?<storage>.*?)(?: COMMENT[ =](?<comment>'_*'))?(?<more>[^']*?)(?<partitions>\\s+(?:/\\*!\\d+ )?PARTITION BY.*)?";

  /** {@code body} is the list between the parentheses, and {@code options} is what follows. */
  SchemaPart table(String statement, OuterSql body, OuterSql options) {
    List<SchemaPart> inline = new ArrayList<>();
    OuterSql.Match parsed = options.match(OPTIONS).orElseThrow();
    StringBuilder definition = new StringBuilder(parsed.text("storage") + parsed.text("more"));
    String position = " FIRST";
    for (OuterSql item : body.split(',')) {
      Optional<OuterSql.Match> column = item.match(COLUMN);
      if (column.isPresent()) {
        inline.addAll(column(column.get(), position));
        position = " AFTER " + column.get().text("name");
      } else {
        rule(item, "ADD " + item.text(), "")
            .ifPresentOrElse(inline::add, () -> definition.append(", ").append(item.text()));
      }
    }
    if (!parsed.text("comment").isEmpty()) {
      inline.add(option("comment", "COMMENT " + parsed.text("comment"), "COMMENT ''"));
    }
    if (!parsed.text("partitions").isEmpty()) {
      inline.add(option("partitions", parsed.text("partitions").strip(), "REMOVE PARTITIONING"));
    }
    return SchemaPart.of(
            "table",
            Role.TABLE,
            table,
            definition.toString(),
            List.of(statement),
            List.of("DROP TABLE " + dialect.qualified(table)))
        .containing(inline);
  }

  /** The key or the constraint of an ALTER TABLE. The columns before it exist only for that key. */
  Optional<SchemaPart> added(OuterSql clauses) {
    List<OuterSql> all = clauses.split(',');
    StringBuilder columns = new StringBuilder();
    all.stream()
        .flatMap(clause -> clause.match("ADD (?<column>COLUMN " + NAME + ") .*").stream())
        .forEach(added -> columns.append(", DROP ").append(added.text("column")));
    return all.get(all.size() - 1)
        .match("ADD (?<item>.*)")
        .flatMap(last -> rule(last.sql("item"), clauses.text(), columns.toString()));
  }

  private Optional<SchemaPart> rule(OuterSql item, String add, String dropColumns) {
    if (item.matches("PRIMARY KEY .*")) {
      return Optional.of(key("primary key", Role.PRIMARY_KEY, add, "DROP PRIMARY KEY"));
    }
    return item.match("(?:\\w+ )?KEY (?<name>" + NAME + ") .*")
        .map(
            index ->
                key(
                    "index " + index.name("name"),
                    Role.RULE,
                    add,
                    "DROP INDEX " + index.text("name") + dropColumns))
        .or(
            () ->
                item.match("CONSTRAINT (?<name>" + NAME + ") (?<kind>FOREIGN KEY|CHECK)\\b.*")
                    .map(constraint -> constraint(constraint, add, dropColumns)));
  }

  /** One statement replaces a key, because a foreign key or a counter may need it throughout. */
  private SchemaPart key(String id, Role role, String add, String drop) {
    return SchemaPart.of(id, role, table, add, alter(add), alter(drop))
        .replacedBy(alter(drop + ", " + add));
  }

  private SchemaPart constraint(OuterSql.Match constraint, String add, String dropColumns) {
    boolean check = constraint.text("kind").equals("CHECK");
    return SchemaPart.of(
        "constraint " + constraint.name("name"),
        check ? Role.RULE : Role.DEPENDENT,
        table,
        add,
        alter(add),
        alter(
            (check ? "DROP CONSTRAINT " : "DROP FOREIGN KEY ")
                + constraint.text("name")
                + dropColumns));
  }

  private SchemaPart option(String id, String set, String reset) {
    return SchemaPart.of(id, Role.OTHER, table, set, alter(set), alter(reset))
        .replacedBy(alter(set));
  }

  /** MODIFY takes a column's whole definition, so all its settings are one part. */
  private List<SchemaPart> column(OuterSql.Match column, String position) {
    String own = "COLUMN " + column.text("name");
    String type = column.text("type");
    boolean generated = column.sql("type").matches(".* AS \\(.*");
    String bare = own + " " + type + (generated ? "" : " NULL");
    // MySQL refuses to let a column of the primary key allow NULL.
    String typed =
        column.sql("definition").matches(".* NOT NULL\\b.*") && !generated
            ? own + " " + type + " NOT NULL"
            : bare;
    String whole = column.text("definition") + position;
    return List.of(
        SchemaPart.of(
                "column",
                Role.COLUMN,
                table,
                type,
                alter("ADD " + bare + position),
                alter("DROP " + own))
            .ofColumn(column.name("name"))
            .replacedBy(alter("MODIFY " + typed)),
        SchemaPart.of(
                "settings",
                Role.SETTING,
                table,
                whole,
                alter("MODIFY " + own + " " + whole),
                List.of())
            .ofColumn(column.name("name")));
  }

  private List<String> alter(String clauses) {
    return List.of("ALTER TABLE " + dialect.qualified(table) + " " + clauses);
  }
}
