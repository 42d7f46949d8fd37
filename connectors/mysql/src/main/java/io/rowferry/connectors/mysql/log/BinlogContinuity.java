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
 * Makes sure that a reading goes on in the log that the last one left. A log that was reset uses
 * its file names, positions and GTIDs again, and the server cannot tell the reader so.
 */
final class BinlogContinuity {
  /** Kept with each offset: the server whose files it speaks of. */
  static final String SERVER = "rowferry_server";

  /** Kept with each offset: when its file was begun. Release 0.1 did not keep it. */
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
      // The server leaves out what has a GTID that we have had. All of that is before our position.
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

  /** After a failover, a position is the new server's only once that has sent a transaction. */
  void describe(String file, Map<String, Object> offset) {
    if (stored == null || sameServer || resumed) {
      offset.put(SERVER, server);
      Optional.ofNullable(created.get(file)).ifPresent(time -> offset.put(FILE_CREATED, time));
    } else {
      offset.put(SERVER, Objects.toString(stored.offset().get(SERVER)));
    }
  }
}
