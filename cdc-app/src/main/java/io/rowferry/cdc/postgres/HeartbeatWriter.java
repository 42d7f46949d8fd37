package io.rowferry.cdc.postgres;

import io.rowferry.cdc.log.StreamContext;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.PageReader;
import io.rowferry.connectors.change.PageWriter;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes messages into the log. An empty one gives an idle stream a position to confirm, so that
 * its slot holds no WAL. The others stand for the DDL that the log lacks, in their place among the
 * rows.
 */
final class HeartbeatWriter {
  private final StreamContext site;
  private final String slot;
  private final List<TableName> tables;
  private final Map<TableName, Optional<Relations.Print>> announced = new HashMap<>();

  HeartbeatWriter(StreamContext site, String slot, List<TableName> tables) {
    this.site = site;
    this.slot = slot;
    this.tables = tables;
  }

  /** Commits a message, and gives its place. */
  static String send(SqlConnection link, String slot, String content) {
    link.execute("SET LOCAL synchronous_commit = local");
    String lsn =
        link.text("SELECT pg_logical_emit_message(true, ?, ?::text)", slot, content).orElseThrow();
    link.commit();
    return lsn;
  }

  static LogEntry.Altered read(byte[] content) {
    return (LogEntry.Altered) PageReader.read(Base64.getDecoder().decode(content)).get(0);
  }

  void beat() {
    site.telling(
        link -> {
          Map<TableName, Relations.Print> prints = new Relations(link).prints(slot);
          send(link, slot, "");
          for (TableName table : tables) {
            Optional<Relations.Print> print = Optional.ofNullable(prints.get(table));
            if (!print.equals(announced.get(table)) && announce(link, table, print.isPresent())) {
              announced.put(table, print);
            }
          }
        });
  }

  /** Under a lock, so that no later change of the table can commit before the message. */
  private boolean announce(SqlConnection link, TableName table, boolean exists) {
    LogEntry.Altered altered = LogEntry.Altered.dropped(table, "");
    if (exists) {
      try {
        link.execute(
            "LOCK TABLE ONLY " + link.dialect().qualified(table) + " IN ACCESS SHARE MODE NOWAIT");
      } catch (StoreException busy) {
        link.rollback();
        return false;
      }
      altered = new LogEntry.Altered(new Relations(link).shape(table), "", false);
    }
    send(link, slot, Base64.getEncoder().encodeToString(PageWriter.of(altered)));
    return true;
  }
}
