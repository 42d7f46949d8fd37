package io.rowferry.connectors.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.table.TableName;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Decodes the messages of a real server. */
class PgOutputDecoderTest {
  @Test
  void eachChangeOfACapturedTableIsAnEntryAndEachCommitABoundary() throws SQLException {
    Database database = TestServers.postgres().createDatabase();
    database.execute(
        "CREATE TABLE t(id int PRIMARY KEY, v text)",
        "ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
        "CREATE TABLE other(id int)",
        "CREATE PUBLICATION p FOR TABLE t, other");
    List<String> events = new ArrayList<>();
    PgOutputDecoder decoder =
        new PgOutputDecoder(
            "slot",
            Set.of(new TableName("public", "t")),
            Map.of(),
            false,
            event -> events.add(describe(event)));
    try (Connection connection = database.connect()) {
      connection
          .createStatement()
          .execute(
              "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput', true)");
      database.execute(
          "BEGIN",
          "INSERT INTO t VALUES (1, NULL), (2, repeat('x', 9000))",
          "INSERT INTO other VALUES (1)",
          "UPDATE t SET id = 3 WHERE id = 2",
          "DELETE FROM t WHERE id = 1",
          "COMMIT",
          "TRUNCATE t");
      ResultSet message =
          connection
              .createStatement()
              .executeQuery(
                  "SELECT data FROM pg_logical_slot_get_binary_changes(current_database(), NULL, NULL, 'proto_version', '1', 'publication_names', 'p')");
      while (message.next()) {
        decoder.decode(ByteBuffer.wrap(message.getBytes(1)), 0);
      }
    }
    assertThat(events)
        .containsExactly(
            "Begin",
            "- > 1,NULL",
            "- > 2," + "x".repeat(9000),
            "2,NULL > 3,UNCHANGED",
            "1,NULL > -",
            "Boundary",
            "Begin",
            "Truncate",
            "Boundary");
  }

  private static String describe(LogEvent event) {
    Object item = event instanceof LogEvent.Entry entry ? entry.entry() : event;
    return item instanceof LogEntry.Row row
        ? cells(row.before()) + " > " + cells(row.after())
        : item.getClass().getSimpleName();
  }

  private static String cells(byte[][] cells) {
    return cells == null
        ? "-"
        : Stream.of(cells)
            .map(
                cell ->
                    cell == null
                        ? "NULL"
                        : cell == LogEntry.Row.UNCHANGED ? "UNCHANGED" : new String(cell, UTF_8))
            .collect(joining(","));
  }
}
