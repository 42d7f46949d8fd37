package io.rowferry.cdc.log;

import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogReader;
import io.rowferry.connectors.change.LogStart;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Offers a log that is still read through a {@link Tap} as a {@link LogReader}. */
public interface TappedLog extends SourceLog {
  Tap tap(List<TableName> tables, @Nullable LogPosition stored, Outlet outlet);

  @Override
  default LogReader reader(LogStart start) {
    Outlet outlet = new Outlet();
    Tap tap = tap(start.tables(), start.position(), outlet);
    return new LogReader() {
      @Override
      public void read(LogContext context, Consumer<LogEvent> events) {
        StreamContext site = StreamContext.of(context);
        Consumer<List<Event>> batches =
            batch ->
                batch.forEach(
                    event -> {
                      if (event instanceof Event.Logged logged) {
                        events.accept(new LogEvent.Entry(logged.entry()));
                      } else if (event instanceof Event.Boundary boundary) {
                        events.accept(
                            new LogEvent.Boundary(boundary.position(), boundary.millis()));
                      } else if (event instanceof Event.Learnt learnt) {
                        events.accept(new LogEvent.History(learnt.history()));
                      } else if (event instanceof Event.Warning warning) {
                        events.accept(new LogEvent.Warning(warning.text()));
                      }
                    });
        if (tap instanceof DirectTap direct) {
          direct.read(site, start.partlyDelivered(), batches);
          return;
        }
        try (Feed feed =
            new Feed(site.stream(), tap, outlet, start.position(), start.history(), batches)) {
          while (true) {
            feed.throwIfFailed();
            site.attempt().pause(Duration.ofMillis(10));
          }
        }
      }

      @Override
      public void heartbeat(LogContext context, Consumer<LogEntry.Altered> noticed) {
        tap.beat(noticed);
      }

      @Override
      public void confirm(LogPosition position) {
        tap.confirm(position);
      }
    };
  }
}
