package io.rowferry.connectors.mysql.migration;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.table.TableName;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides what becomes of a MariaDB table's system versioning. The rows' history is never copied.
 */
record SystemVersioning(SourceDatabases source, TableName table) {
  static final String OPTION = " WITH SYSTEM VERSIONING\\b";

  private static final String PERIOD = ",\\s+(PERIOD FOR SYSTEM_TIME \\((`_*`), (`_*`)\\))";

  /**
   * Takes a whole CREATE TABLE statement. Declared period columns become ordinary ones, because the
   * target would otherwise replace their values with the time of the load.
   */
  MaskedDdl adapt(
      MaskedDdl create, Consumer<String> differences, Consumer<PlannedObject> manualWork) {
    if (!create.has(OPTION)) {
      return create;
    }
    Optional<MaskedDdl.Match> period = create.first(PERIOD);
    boolean mySql = source.flavor().isMySqlFromMariaDb();
    if (!mySql && period.isEmpty()) {
      differences.accept(
          "Only its current rows are copied. Their history begins again on the target.");
      return create;
    }
    differences.accept("Only its current rows are copied, and it keeps no history on the target.");
    if (!mySql) {
      manualWork.accept(turnOn(create, period.orElseThrow()));
    }
    // The server adds the period's end to every unique key.
    String end = period.map(found -> found.group(3)).orElse("");
    return create
        .remove(PERIOD)
        .remove(" WITH(?:OUT)? SYSTEM VERSIONING(?:\\s+PARTITION BY SYSTEM_TIME.*)?")
        .replace(" GENERATED ALWAYS AS ROW (?:START|END)", match -> " NULL")
        .replace(
            "((?:PRIMARY|UNIQUE) KEY [^\\n]*),(`_*`)\\)",
            key -> key.group(2).equals(end) ? key.group(1) + ")" : key.group(0));
  }

  private PlannedObject turnOn(MaskedDdl create, MaskedDdl.Match period) {
    String alter = "ALTER TABLE " + source.dialect().qualified(source.names().target(table));
    String columns =
        create
            .all("`_*` \\w+[^`\\n]* GENERATED ALWAYS AS ROW (?:START|END)(?: INVISIBLE)?")
            .map(column -> " ADD " + column.group(0) + ",")
            .collect(joining());
    return PlannedObject.builder(
            SourceDatabases.id("system versioning", table), "system versioning", table.toString())
        .dependsOn(SourceDatabases.relationId(table))
        .manual(
            "Turning it on replaces the copied values of "
                + period.name(2)
                + " and "
                + period.name(3)
                + ".")
        .sourceText(create.text())
        .suggestion(
            alter
                + " DROP "
                + period.group(2)
                + ", DROP "
                + period.group(3)
                + ";\n"
                + alter
                + columns
                + " ADD "
                + period.group(1)
                + ", ADD SYSTEM VERSIONING;")
        .build();
  }
}
