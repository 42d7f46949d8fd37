package io.rowferry.cdc.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.cdc.log.Findings;
import io.rowferry.connectors.mysql.BinlogMarks;
import io.rowferry.connectors.sql.Link;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What must hold for the binary log to have every change, and for the account to read it. */
record BinlogChecks(Link link, Findings findings) {
  /** Each with the value that it must have, in a server that knows it. */
  private static final Map<String, String> SETTINGS =
      new TreeMap<>(
          Map.of(
              "binlog_format",
              "ROW",
              "binlog_row_image",
              "FULL",
              "binlog_row_value_options",
              "",
              "binlog_transaction_compression",
              "OFF",
              "log_bin_compress",
              "OFF"));

  void server() {
    boolean maria = link.dialect().engine().equals("mariadb");
    findings.unless(
        setting("log_bin").filter("ON"::equals).isPresent(),
        "The source keeps no binary log.",
        "Set log_bin in the server's configuration, and restart it.");
    SETTINGS.forEach(
        (name, needed) ->
            setting(name)
                .filter(value -> !value.equalsIgnoreCase(needed))
                .ifPresent(
                    value ->
                        findings.problem(
                            "The source's " + name + " is " + value + ".",
                            maria
                                ? "SET GLOBAL "
                                    + name
                                    + " = '"
                                    + needed
                                    + "'; and the same in the server's configuration."
                                : "SET PERSIST " + name + " = '" + needed + "';")));
    // MariaDB has it off by default, which matters only in a server that replicates.
    if (setting(maria ? "log_slave_updates" : "log_replica_updates")
        .filter("OFF"::equals)
        .isPresent()) {
      String problem = "What the source replicates from another server is not in its binary log.";
      String fix =
          "Set "
              + (maria ? "log_slave_updates" : "log_replica_updates")
              + " in the server's configuration, and restart it.";
      if (!maria) {
        findings.warning(problem, fix);
      } else if (link.query("SHOW GLOBAL STATUS LIKE 'Slave_running'", row -> row.getString(2))
          .contains("ON")) {
        findings.problem(problem, fix);
      }
    }
    String global =
        link.texts("SHOW GRANTS").stream()
            .filter(grant -> grant.contains(" ON *.* TO "))
            .collect(joining());
    List<String> missing =
        Stream.of("RELOAD", "REPLICATION SLAVE", maria ? "BINLOG MONITOR" : "REPLICATION CLIENT")
            .filter(privilege -> !global.contains(privilege) && !global.contains("ALL PRIVILEGES"))
            .toList();
    findings.unless(
        missing.isEmpty(),
        "The account may not read the binary log.",
        "GRANT " + String.join(", ", missing) + " ON *.* TO " + account() + ";");
  }

  void table(Table table, boolean replicated) {
    TableName name = table.name();
    // Asking needs a log and a privilege, whose lack has been reported.
    if (findings.problems().isEmpty()) {
      findings.unless(
          new BinlogMarks(link).logs(name.schema()),
          "The source keeps " + name.schema() + " out of its binary log.",
          "Change binlog-do-db or binlog-ignore-db in the server's configuration, and restart it.");
    }
    if (replicated
        && link.texts("SHOW GRANTS").stream()
            .noneMatch(
                grant ->
                    grant.matches(
                        "GRANT .*(ALL PRIVILEGES|LOCK TABLES).* ON (\\*|`.*`)\\.\\* TO .*"))) {
      findings.problem(
          "The account may not hold the tables of "
              + name.schema()
              + " still for a moment, as a first load needs.",
          "GRANT LOCK TABLES ON "
              + link.dialect().quote(name.schema())
              + ".* TO "
              + account()
              + ";");
    }
    findings.unless(
        table.nativeParts().leftBehind().stream()
            .noneMatch(part -> part.startsWith("system versioning")),
        name + " is system-versioned, so the log shows its history and not its changes.",
        "Leave it out with source.exclude.");
    findings.unless(
        table.storage() == Table.Storage.ORDINARY,
        name + " has no transactions, so no snapshot of it can be read.",
        "ALTER TABLE " + link.dialect().qualified(name) + " ENGINE = InnoDB;");
    link.texts(
            "SELECT concat(table_name, '.', column_name) FROM information_schema.columns WHERE table_schema = ? AND data_type IN ('inet4', 'inet6')",
            name.schema())
        .forEach(
            column ->
                findings.problem(
                    "Debezium cannot read the definitions of "
                        + name.schema()
                        + ", because "
                        + column
                        + " is an INET4 or INET6.",
                    "Make it a VARCHAR."));
    for (ForeignKey key : table.foreignKeys()) {
      // From 9.6 on, MySQL carries these actions out above InnoDB, and logs them.
      if (key.actions().matches(".*(CASCADE|SET ).*")
          && setting("innodb_native_foreign_keys").filter("OFF"::equals).isEmpty()) {
        String problem =
            "What foreign key "
                + key.name()
                + " does to "
                + name
                + key.actions()
                + " is not in this server's binary log.";
        String fix =
            "Have the application make those changes and drop the action, or leave the table out with source.exclude.";
        if (replicated) {
          findings.problem(problem, fix);
        } else {
          findings.warning(problem, fix);
        }
      }
    }
  }

  private Optional<String> setting(String name) {
    return link
        .query("SHOW GLOBAL VARIABLES WHERE variable_name = ?", row -> row.getString(2), name)
        .stream()
        .findFirst();
  }

  private String account() {
    String user = link.text("SELECT current_user()").orElseThrow();
    int at = user.lastIndexOf('@');
    return link.dialect().literal(user.substring(0, at))
        + "@"
        + link.dialect().literal(user.substring(at + 1));
  }
}
