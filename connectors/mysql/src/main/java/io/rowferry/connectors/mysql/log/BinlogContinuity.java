package io.rowferry.connectors.mysql.log;

import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogPosition;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Detects a binary log that was reset. Such a log reuses its file names, positions and GTIDs, and
 * the server does not tell the reader.
 */
final class BinlogContinuity {
  /** The offset's key for the server that its file and position belong to. */
  static final String SERVER = "rowferry_server";

  /** The offset's key for its file's creation time. Release 0.1 did not store it. */
  static final String FILE_CREATED = "rowferry_file_created";

  private final String server;
  private final @Nullable LogPosition stored;
  private final boolean sameServer;
  private final Map<String, String> created = new HashMap<>();
  private long end;
  private boolean resumed;

  BinlogContinuity(String server, @Nullable LogPosition stored) {
    this.server = server;
    this.stored = stored;
    sameServer = stored != null && server.equals(stored.offset().get(SERVER));
    if (stored != null && sameServer && stored.offset().get(FILE_CREATED) instanceof String time) {
      created.put(String.valueOf(stored.offset().get(BinlogReader.FILE)), time);
    }
  }

  static StoreException reset() {
    return LogPosition.lost("the source's binary log was reset");
  }

  /** Takes each event that is in a file, in order. */
  void check(String file, EventHeaderV4 header) {
    EventType type = header.getEventType();
    if (type == EventType.FORMAT_DESCRIPTION) {
      String time = Long.toString(header.getTimestamp());
      String known = created.put(file, time);
      if (known != null && !known.equals(time)) {
        throw reset();
      }
    }
    if (resumed || header.getNextPosition() == 0) {
      return;
    }
    boolean begins = BinlogDecoder.beginsTransaction(type);
    if (stored != null && sameServer && stored.offset().containsKey(BinlogReader.GTIDS)) {
      // The server skips the stored GTIDs. In the same log, all of them are before the position.
      int place = MySqlLog.order(file, header.getPosition()).compareTo(stored.order());
      boolean skipped = header.getPosition() > end && (begins || type == EventType.ROTATE);
      if ((begins && place < 0) || (skipped && place > 0)) {
        throw reset();
      }
    }
    end = header.getNextPosition();
    resumed = begins;
  }

  /** The server goes on at this position of a file. */
  void continuesAt(long position) {
    end = position;
  }

  /**
   * After a failover, the position belongs to the new server only once it has sent a transaction.
   */
  void describe(String file, Map<String, Object> offset) {
    if (stored == null || sameServer || resumed) {
      offset.put(SERVER, server);
      Optional.ofNullable(created.get(file)).ifPresent(time -> offset.put(FILE_CREATED, time));
    } else {
      offset.put(SERVER, Objects.toString(stored.offset().get(SERVER)));
    }
  }
}
