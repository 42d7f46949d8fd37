package io.rowferry.activities.stream.direct;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.stream.apply.ChangeFeed;
import io.rowferry.activities.stream.apply.DeadLetterMessage;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.SourceCheckpoint;
import io.rowferry.activities.stream.apply.WorkerPosition;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * One apply worker's end of a {@link ChangeQueue}. The queue starts at the earliest position of all
 * workers, so the feed counts each table's changes to find those that this worker has applied. Only
 * counted changes have numbers of their own, which keeps the numbers the same in each reading.
 */
final class DirectFeed implements ChangeFeed {
  private final ChangeQueue queue;
  private final ReplicaLedger ledger;
  private final int worker;
  private final int workers;
  private final SourceCheckpoint from;
  private final ChangeCounts counted = new ChangeCounts();
  private final ChangeCounts sinceBoundary = new ChangeCounts();
  private final ChangeCounts toSkip = new ChangeCounts();
  private Deque<ChangeQueue.Boundary> boundaries = new ArrayDeque<>();
  private boolean started;
  private boolean outsideLog;
  private LogPosition position;
  private long sequence;
  private long next;
  private List<String> history = List.of();
  private int storedHistory;
  private long nextDeadLetter = -1;

  DirectFeed(
      ChangeQueue queue, ReplicaLedger ledger, int worker, int workers, WorkerPosition stored) {
    this.queue = queue;
    this.ledger = ledger;
    this.worker = worker;
    this.workers = workers;
    from = requireNonNull(stored.checkpoint());
    position = from.position();
    next = stored.next();
    queue.join(worker, from);
  }

  @Override
  public boolean isOpen() {
    return !queue.closed().isDone();
  }

  @Override
  public List<LogEntry> poll(boolean canCommit) {
    ChangeQueue.Page page = queue.take(worker, !canCommit);
    if (!started && !page.entries.isEmpty()) {
      startAt(queue.start());
    }
    boundaries = page.boundaries;
    return page.entries;
  }

  /**
   * An entry that is not counted is known to be applied only if a later change of its table is.
   * Otherwise it is applied again, which finds nothing to do or, at worst, reloads the table.
   */
  @Override
  public boolean isApplied(LogEntry entry) {
    return !outsideLog && entry instanceof LogEntry.Change change && toSkip.get(change.table()) > 0;
  }

  @Override
  public void advance(LogEntry entry) {
    if (entry instanceof LogEntry.Change change && ChangeCounts.isCounted(change)) {
      sinceBoundary.add(change.table(), 1);
      toSkip.add(change.table(), -1);
      next++;
    } else if (entry instanceof LogEntry.Begin begin) {
      outsideLog = begin.order().equals(LogPosition.END);
    } else if (entry instanceof LogEntry.Commit) {
      ChangeQueue.Boundary boundary = boundaries.remove();
      position = boundary.position();
      history = boundary.history();
      sequence = next;
      if (workers > 1) {
        counted.addAll(sinceBoundary);
      }
      sinceBoundary.clear();
    }
  }

  @Override
  public long next() {
    return next;
  }

  @Override
  public SourceCheckpoint checkpoint() {
    if (!started) {
      return from;
    }
    // One worker is enough to store the history, since reading never resumes ahead of any worker.
    for (int i = storedHistory; worker == 0 && i < history.size(); i++) {
      ledger.putHistory(i, history.get(i));
    }
    storedHistory = Math.max(storedHistory, history.size());
    ChangeCounts ahead = new ChangeCounts();
    ahead.addAll(sinceBoundary);
    ahead.addAll(toSkip);
    return new SourceCheckpoint(
        position, sequence, storedHistory, counted.toList(), ahead.toList());
  }

  @Override
  public void committed(WorkerPosition stored) {
    if (started) {
      queue.committed(worker, requireNonNull(stored.checkpoint()));
    }
  }

  @Override
  public boolean mayRepeatBefore(String order) {
    return !started || queue.committedByAll().order().compareTo(order) < 0;
  }

  /** Each worker uses the numbers that leave its own remainder, so no two use the same. */
  @Override
  public List<Long> storeDeadLetters(List<DeadLetterMessage> messages) {
    if (nextDeadLetter < 0) {
      long highest =
          ledger.deadLetters().stream().mapToLong(ReplicaLedger.DeadLetter::offset).max().orElse(0);
      nextDeadLetter = (highest / workers + 1) * workers + worker;
    }
    List<Long> numbers = new ArrayList<>();
    for (DeadLetterMessage message : messages) {
      ledger.putMessage(nextDeadLetter, message);
      numbers.add(nextDeadLetter);
      nextDeadLetter += workers;
    }
    return numbers;
  }

  @Override
  public DeadLetterMessage readDeadLetter(long number) {
    return ledger
        .message(number)
        .orElseThrow(() -> LogPosition.lost("a dead letter is gone from the replica's ledger"));
  }

  @Override
  public void close() {
    queue.close();
  }

  private void startAt(SourceCheckpoint start) {
    started = true;
    position = start.position();
    sequence = start.sequence();
    next = sequence;
    storedHistory = start.history();
    counted.addAll(ChangeCounts.of(start.counted()));
    toSkip.addAll(ChangeCounts.appliedAfter(start, from));
  }
}
