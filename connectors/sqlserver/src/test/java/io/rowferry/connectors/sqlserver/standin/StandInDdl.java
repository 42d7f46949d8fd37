package io.rowferry.connectors.sqlserver.standin;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs DDL. H2 commits on DDL, so foreign keys, triggers and plain indexes are kept outside H2,
 * where a rollback can undo them.
 */
final class StandInDdl {
  private static final String TABLE = "(" + TransactSqlBatch.NAME + ")";
  private static final String LIST = "\\( ([^)]*) \\)";

  private final TransactSqlBatch script;
  private final TdsSession session;
  private final StandInCatalog contents;
  private Matcher found;

  StandInDdl(TransactSqlBatch script, TdsSession session) {
    this.script = script;
    this.session = session;
    this.contents = session.contents;
  }

  /** Returns false if the statement is not DDL. */
  boolean run(String sql) {
    if (is("CREATE TABLE " + TABLE + " \\( (.*) \\)", sql)) {
      createTable(script.table(found.group(1)), TransactSqlBatch.split(found.group(2), ","));
    } else if (is("SELECT \\* INTO " + TABLE + " (FROM " + TABLE + ".*)", sql)) {
      StandInCatalog.Relation copy =
          new StandInCatalog.Relation(script.table(found.group(1)), "U", "");
      copy.fields.addAll(table(3).fields);
      create(copy, "CREATE TABLE " + copy.inH2() + " AS SELECT * " + translate(found.group(2)));
    } else if (is("CREATE VIEW " + TABLE + " AS .*", sql)) {
      StandInCatalog.Relation view =
          new StandInCatalog.Relation(script.table(found.group(1)), "V", script.asWritten(sql));
      create(view, translate(sql));
      session.query(
          "SELECT * FROM " + view.inH2() + " WHERE FALSE",
          (names, types, rows) ->
              IntStream.range(0, names.size())
                  .forEach(
                      i ->
                          view.fields.add(
                              new StandInCatalog.Field(
                                  names.get(i), types.get(i), true, null, null, null, null))));
    } else if (is("CREATE SEQUENCE " + TABLE + ".*", sql)) {
      create(new StandInCatalog.Relation(script.table(found.group(1)), "SO", ""), translate(sql));
    } else if (is("CREATE SCHEMA (\\S+)", sql)) {
      session.define(translate(sql));
      contents.schemas.add(script.value(found.group(1)));
    } else if (is("CREATE TRIGGER (\\S+) ON " + TABLE + " AFTER INSERT AS (.*)", sql)) {
      table(2)
          .triggers
          .add(
              new StandInCatalog.Part(
                  script.value(found.group(1)), script.asWritten(found.group(3))));
    } else if (is("CREATE (UNIQUE )?(\\w*CLUSTERED )?INDEX (\\S+) ON " + TABLE + " (.*)", sql)) {
      addIndex(
          table(4),
          script.value(found.group(3)),
          "CLUSTERED ".equals(found.group(2)),
          found.group(1) != null,
          false,
          found.group(5));
    } else if (is("ALTER (?:INDEX (\\S+) ON " + TABLE + " (DISABLE|REBUILD).*)", sql)) {
      disable(table(2), script.value(found.group(1)), found.group(3).equals("DISABLE"));
    } else if (is("ALTER TABLE " + TABLE + " (DIS|EN)ABLE TRIGGER (\\S+)", sql)) {
      disable(table(1), script.value(found.group(3)), found.group(2).equals("DIS"));
    } else if (is("ALTER TABLE " + TABLE + " DROP CONSTRAINT (\\S+)", sql)) {
      StandInCatalog.Key key =
          contents.keys.stream()
              .filter(
                  any -> any.table() == table(1) && any.name().equals(script.value(found.group(2))))
              .findFirst()
              .orElseThrow();
      contents.keys.remove(key);
      session.onRollback(() -> contents.keys.add(key));
    } else if (is("ALTER TABLE " + TABLE + "(?: WITH (NO)?CHECK)? ADD (.*)", sql)) {
      add(table(1), found.group(3), found.group(2) == null);
    } else if (is("DROP TABLE (?:IF EXISTS )?" + TABLE, sql)) {
      contents.find(script.table(found.group(1))).ifPresent(this::drop);
    } else if (is("TRUNCATE TABLE " + TABLE, sql)) {
      refuseReferenced(table(1), session.owner ? 4712 : 1088);
      session.update("DELETE FROM " + table(1).inH2());
    } else if (is("DBCC CHECKIDENT \\( (\\S+) , RESEED , ([- \\d]+) \\) WITH NO_INFOMSGS", sql)) {
      StandInCatalog.Relation table =
          contents.find(BuiltinFunctions.objectId(script.value(found.group(1)))).orElseThrow();
      StandInCatalog.Field identity = table.identity().orElseThrow();
      table.reseeded = found.group(2).replace(" ", "");
      session.define(
          "ALTER TABLE "
              + table.inH2()
              + " ALTER "
              + TransactSqlBatch.quote(identity.name())
              + " RESTART WITH "
              + found.group(2)
              + " + "
              + identity.step());
    } else if (is("UPDATE STATISTICS " + TABLE, sql)) {
      table(1).analysedRows = session.number("SELECT count(*) FROM " + table(1).inH2());
    } else if (is("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION (ON|OFF)", sql)) {
      contents.allowsSnapshots = found.group(1).equals("ON");
    } else {
      return false;
    }
    return true;
  }

  private void createTable(TableName name, List<String> items) {
    StandInCatalog.Relation table = new StandInCatalog.Relation(name, "U", "");
    List<String> parts = new ArrayList<>();
    List<String> constraints = new ArrayList<>();
    for (String item : items) {
      if (is("(CONSTRAINT|PRIMARY|UNIQUE|FOREIGN|CHECK) .*", item)) {
        constraints.add(item);
      } else {
        parts.add(column(table, item, constraints));
      }
    }
    for (String constraint : constraints) {
      if (is("(?:CONSTRAINT \\S+ )?PRIMARY KEY \\w* ?" + LIST + ".*", constraint)) {
        List<String> key = script.names(found.group(1));
        table.fields.replaceAll(field -> key.contains(field.name()) ? field.notNull() : field);
      }
    }
    create(table, "CREATE TABLE " + table.inH2() + " (" + String.join(", ", parts) + ")");
    if (name.name().startsWith("rowferry_stage")
        && table.fields.get(0).type().name().equals("int")) {
      // H2 has no hash join.
      session.define(
          "CREATE INDEX ON "
              + table.inH2()
              + " ("
              + TransactSqlBatch.quote(table.fields.get(0).name())
              + ")");
    }
    constraints.forEach(constraint -> add(table, constraint, true));
  }

  /** Its own constraints become the table's. */
  private String column(StandInCatalog.Relation table, String item, List<String> constraints) {
    String name = item.substring(0, item.indexOf(' '));
    String computed = term(item, "^\\S+ AS");
    String fallback = term(item, " DEFAULT");
    String check = term(item, " CHECK");
    String rest =
        Stream.of(computed, fallback, check)
            .filter(Objects::nonNull)
            .reduce(item, (text, term) -> text.replace(term, ""));
    TdsType type =
        TdsType.parse(
            computed != null
                ? "int"
                : is("\\S+ (double precision|\\w+(?: \\([^)]*\\))?).*", rest) ? found.group(1) : "",
            is(".* COLLATE (\\w+).*", rest) ? found.group(1) : null);
    boolean identity = is(".* IDENTITY \\( (.+?) , (.+?) \\).*", rest);
    StandInCatalog.Field field =
        new StandInCatalog.Field(
            script.value(name),
            type,
            !identity && !rest.contains(" NOT NULL"),
            identity ? found.group(1).replace(" ", "") : null,
            identity ? found.group(2).replace(" ", "") : null,
            computed == null ? null : script.asWritten(computed),
            fallback == null
                ? null
                : "(" + script.asWritten(fallback.replaceAll("^\\( | \\)$", "")) + ")");
    table.fields.add(field);
    Stream.of("PRIMARY KEY", "UNIQUE")
        .filter(rest::contains)
        .forEach(kind -> constraints.add(kind + " ( " + name + " )"));
    Optional.ofNullable(check).ifPresent(condition -> constraints.add("CHECK " + condition));
    return TransactSqlBatch.quote(field.name())
        + " "
        + type.inH2()
        + (computed == null ? "" : " GENERATED ALWAYS AS " + translate(computed))
        + (fallback == null ? "" : " DEFAULT " + translate(fallback))
        + (type.name().equals("timestamp") ? " DEFAULT SECURE_RAND(8)" : "")
        + (identity
            ? " GENERATED BY DEFAULT AS IDENTITY (START WITH "
                + field.seed()
                + " INCREMENT BY "
                + field.step()
                + ")"
            : "")
        + (field.nullable() && !rest.contains("PRIMARY KEY") ? "" : " NOT NULL");
  }

  private void add(StandInCatalog.Relation table, String item, boolean checked) {
    boolean named = is("CONSTRAINT (\\S+) (.*)", item);
    String name =
        named ? script.value(found.group(1)) : "made_" + SqlServerStandIn.IDS.incrementAndGet();
    String body = named ? found.group(2) : item;
    if (is("(PRIMARY KEY|UNIQUE) (\\w*CLUSTERED )?(.*)", body)) {
      boolean primary = found.group(1).length() > "UNIQUE".length();
      addIndex(
          table,
          name,
          found.group(2) == null ? primary : found.group(2).startsWith("C"),
          true,
          primary,
          found.group(3));
    } else if (is("CHECK (.*)", body)) {
      table.checks.add(new StandInCatalog.Part(name, script.asWritten(found.group(1))));
      session.define("ALTER TABLE " + table.inH2() + " ADD " + translate(body));
    } else if (is(
        "FOREIGN KEY "
            + LIST
            + " REFERENCES "
            + TABLE
            + " "
            + LIST
            + "(?: ON UPDATE CASCADE)?(?: ON DELETE (CASCADE|SET NULL))?",
        body)) {
      addKey(
          new StandInCatalog.Key(
              SqlServerStandIn.IDS.incrementAndGet(),
              name,
              table,
              script.names(found.group(1)),
              table(2),
              script.names(found.group(3)),
              requireNonNullElse(found.group(4), "NO ACTION").replace(' ', '_'),
              checked));
    } else {
      session.define(
          "ALTER TABLE " + table.inH2() + " ADD " + column(table, item, new ArrayList<>()));
    }
  }

  private void addKey(StandInCatalog.Key key) {
    if (key.parent() == key.table() && !key.onDelete().equals("NO_ACTION")) {
      throw new TdsError(
          1785,
          "Introducing FOREIGN KEY constraint '"
              + key.name()
              + "' may cause cycles or multiple cascade paths.");
    }
    if (key.parent().indexes.stream()
        .noneMatch(
            index ->
                index.unique()
                    && index.filter() == null
                    && index.columns().equals(key.parentColumns()))) {
      throw new TdsError(1776, "There are no primary or candidate keys in the referenced table.");
    }
    if (!key.columns().stream()
        .map(name -> key.table().field(name).type())
        .toList()
        .equals(
            key.parentColumns().stream().map(name -> key.parent().field(name).type()).toList())) {
      throw new TdsError(
          1778, "A referenced column is not the same data type as its referencing column.");
    }
    session.enforce(key);
    contents.keys.add(key);
    session.onRollback(() -> contents.keys.remove(key));
  }

  private void addIndex(
      StandInCatalog.Relation table,
      String name,
      boolean clustered,
      boolean unique,
      boolean primary,
      String rest) {
    if (!is(LIST + "(?: INCLUDE " + LIST + ")?(?: WHERE (.*?))?(?: WITH " + LIST + ")?", rest)) {
      throw new TdsError(102, "Incorrect syntax: " + script.asWritten(rest));
    }
    List<String> columns = script.names(found.group(1));
    for (String column : columns) {
      TdsType type = table.field(column).type();
      if ((type.size() < 0 && type.inH2().startsWith("VAR"))
          || (primary && table.field(column).nullable())) {
        throw new TdsError(1919, "Column '" + column + "' is invalid for use as a key column.");
      }
    }
    if (clustered && table.indexes.stream().anyMatch(StandInCatalog.Idx::clustered)) {
      throw new TdsError(1902, "Cannot create more than one clustered index.");
    }
    String filter =
        found.group(3) == null
            ? null
            : "(" + script.asWritten(found.group(3).replaceAll("^\\( | \\)$", "")) + ")";
    if (unique) {
      session.define(
          "CREATE UNIQUE NULLS "
              + (filter == null ? "NOT " : "")
              + "DISTINCT INDEX ON "
              + table.inH2()
              + " ("
              + script.inH2(found.group(1))
              + ")");
    }
    table.indexes.add(
        new StandInCatalog.Idx(
            name,
            clustered,
            unique,
            primary,
            columns,
            TransactSqlBatch.split(found.group(1), ",").stream()
                .filter(part -> part.endsWith(" DESC"))
                .flatMap(part -> script.names(part).stream())
                .toList(),
            found.group(2) == null ? List.of() : script.names(found.group(2)),
            filter,
            requireNonNullElse(found.group(4), "")));
  }

  private void disable(StandInCatalog.Relation table, String name, boolean disabled) {
    Runnable off = () -> table.disabled.add(name);
    Runnable on = () -> table.disabled.remove(name);
    (disabled ? off : on).run();
    session.onRollback(disabled ? on : off);
  }

  private void create(StandInCatalog.Relation relation, String sql) {
    session.define(sql);
    contents.relations.add(relation);
  }

  private void drop(StandInCatalog.Relation table) {
    refuseReferenced(table, 3726);
    session.define("DROP TABLE " + table.inH2());
    contents.relations.remove(table);
    contents.keys.removeIf(key -> key.table() == table);
  }

  private void refuseReferenced(StandInCatalog.Relation table, int error) {
    if (error == 1088
        || contents.keys.stream().anyMatch(key -> key.parent() == table && key.table() != table)) {
      throw new TdsError(
          error,
          "The table is referenced by a FOREIGN KEY constraint, or the account may not alter it.");
    }
  }

  /** Returns the token or the parenthesised text that follows the given words. */
  private static @Nullable String term(String item, String words) {
    Matcher start = TransactSqlBatch.matcher(words + " (\\S+)", item);
    return !start.find()
        ? null
        : start.group(1).equals("(")
            ? TransactSqlBatch.enclosed(item, start.start(1))
            : start.group(1);
  }

  private String translate(String part) {
    return new TransactSqlTranslator(script, session).translate(part);
  }

  private StandInCatalog.Relation table(int group) {
    return contents.get(script.table(found.group(group)));
  }

  private boolean is(String pattern, String sql) {
    found = TransactSqlBatch.matcher(pattern, sql);
    return found.matches();
  }
}
