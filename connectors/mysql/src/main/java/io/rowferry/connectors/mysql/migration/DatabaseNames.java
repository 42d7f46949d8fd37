package io.rowferry.connectors.mysql.migration;

import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The target's name for each migrated database. A definition that names a source database must name
 * the target's instead. On a shared server it would otherwise go on using the source's tables.
 *
 * @param objects the tables, views, sequences and routines, in lower case
 */
record DatabaseNames(Map<String, String> targets, Set<TableName> objects, SqlDialect dialect) {
  /**
   * Words after which a name with one dot is a database and an object, not a table and a column.
   */
  private static final String BEFORE_OBJECT =
      "(\\b(?:FROM|JOIN|STRAIGHT_JOIN|INTO|UPDATE|TABLE|TRUNCATE|CALL|VIEW|REFERENCES|NEXTVAL|LASTVAL|SETVAL|VALUE\\s+FOR)\\b[\\s(]*+)?";

  private static final String QUALIFIED =
      BEFORE_OBJECT
          + "(?<![\\w$.@])("
          + MaskedDdl.NAME
          + ")(\\s*\\.\\s*("
          + MaskedDdl.NAME
          + ")(\\.|\\()?)";

  TableName target(TableName source) {
    return new TableName(targets.getOrDefault(source.schema(), source.schema()), source.name());
  }

  static TableName lowerCase(TableName name) {
    return new TableName(
        name.schema().toLowerCase(Locale.ROOT), name.name().toLowerCase(Locale.ROOT));
  }

  /** Renames the databases. If a name could mean something else, the object needs manual work. */
  MaskedDdl rename(MaskedDdl sql, PlannedObject.Builder object) {
    Set<String> bare =
        sql.all("(?<![\\w$@])(" + MaskedDdl.NAME + ")(?!\\s*\\.)")
            .map(match -> match.name(1))
            .collect(toSet());
    MaskedDdl renamed =
        sql.replace(
            QUALIFIED,
            match -> {
              String database = match.name(2);
              String target = targets.getOrDefault(database, database);
              if (target.equals(database)) {
                return match.group(0);
              }
              boolean known = objects.contains(lowerCase(new TableName(database, match.name(4))));
              // A table or an alias can have the database's name.
              boolean certain =
                  !bare.contains(database)
                      || !match.group(5).isEmpty()
                      || (known && !match.group(1).isEmpty());
              if (!certain && known && !sql.has("^CREATE ALGORITHM")) {
                object.manual(
                    "The name "
                        + database
                        + "."
                        + match.name(4)
                        + " could mean a column or an object of the source's database, which has another name on the target.");
              }
              return certain
                  ? match.group(1) + dialect.quote(target) + match.group(3)
                  : match.group(0);
            });
    targets.forEach(
        (source, target) -> {
          if (!source.equals(target)
              && sql.has("\\b(?:PREPARE|EXECUTE\\s+IMMEDIATE)\\b")
              && sql.all("'_*'|\"_*\"")
                  .anyMatch(text -> text.group(0).replace("`", "").contains(source + "."))) {
            object.manual(
                "It builds SQL from text that names the database "
                    + source
                    + ", which is "
                    + target
                    + " on the target.");
          }
        });
    return renamed;
  }
}
