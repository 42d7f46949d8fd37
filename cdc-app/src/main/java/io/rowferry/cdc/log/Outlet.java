package io.rowferry.cdc.log;

import static java.util.Objects.requireNonNull;

import io.debezium.connector.base.ChangeEventQueue;
import io.debezium.pipeline.DataChangeEvent;
import io.rowferry.connectors.change.LogEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/**
 * Where a tap on Debezium's reading thread puts its events: into Debezium's own queue, so that they
 * keep their place among its records. The rows that wait there are bounded in bytes.
 */
public final class Outlet {
  static final String TOPIC = "rowferry";

  private static final int MOST_KILOBYTES = 16 * 1024;

  private final Semaphore room = new Semaphore(MOST_KILOBYTES);
  private final Queue<String> learnt = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private volatile @Nullable ChangeEventQueue<DataChangeEvent> queue;

  /** Must come before the first event. */
  @SuppressWarnings("unchecked")
  public void attachTo(SourceTask task) {
    if (queue == null) {
      queue = Internals.read(task, "queue", ChangeEventQueue.class);
    }
  }

  public void add(LogEntry entry) throws InterruptedException {
    while (!room.tryAcquire(kilobytes(entry), 100, TimeUnit.MILLISECONDS)) {
      throwIfFailed();
    }
    add(new Event.Logged(entry));
  }

  public void add(Event event) throws InterruptedException {
    throwIfFailed();
    if (event instanceof Event.Boundary) {
      for (Event history : takeLearnt()) {
        add(history);
      }
    }
    requireNonNull(queue)
        .enqueue(
            new DataChangeEvent(new SourceRecord(Map.of(), Map.of(), TOPIC, null, event)) {
              /** Debezium can measure only its own records. */
              @Override
              public long objectSize() {
                return 0;
              }
            });
  }

  /** Ends the reading. No later event gets through. */
  public void fail(Throwable cause) {
    failure.complete(cause);
  }

  Optional<Throwable> failure() {
    return Optional.ofNullable(failure.getNow(null));
  }

  void learn(String history) {
    learnt.add(history);
  }

  List<Event> takeLearnt() {
    List<Event> events = new ArrayList<>();
    for (String history = learnt.poll(); history != null; history = learnt.poll()) {
      events.add(new Event.Learnt(history));
    }
    return events;
  }

  void taken(Event event) {
    if (event instanceof Event.Logged logged) {
      room.release(kilobytes(logged.entry()));
    }
  }

  private void throwIfFailed() throws InterruptedException {
    if (failure.isDone()) {
      throw new InterruptedException();
    }
  }

  private static int kilobytes(LogEntry entry) {
    return entry instanceof LogEntry.Row row
        ? Math.min(MOST_KILOBYTES, row.sizeInBytes() / 1024)
        : 0;
  }
}
