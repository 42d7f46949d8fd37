package io.rowferry.activities.cutover;

import static java.util.stream.Collectors.joining;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.step.Attempt;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Endpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A live migration's fence in one of its two databases. */
record DatabaseFence(LiveMigration live, Endpoint database, WriteFence.Scope scope) {

  static DatabaseFence ofSource(LiveMigration live, List<TableName> tables) {
    return new DatabaseFence(
        live, live.job().source(), new WriteFence.Scope(live.state().name(), tables));
  }

  static DatabaseFence ofTarget(LiveMigration live, List<TableName> tables) {
    return new DatabaseFence(
        live, live.context().replica(), new WriteFence.Scope(live.state().name(), tables));
  }

  DatabaseFence within(Attempt attempt) {
    return new DatabaseFence(live.within(attempt), database, scope);
  }

  void check(CheckFindings findings) {
    run(fence -> fence.check(scope, findings));
  }

  /** Keeps trying the tables that are in use. */
  void install(Deadline deadline) {
    List<TableName> busy = new ArrayList<>();
    if (!deadline.await(live.attempt(), () -> leavesNone(busy, fence -> fence.install(scope)))) {
      throw NotSafeException.of(
          "The fence could not be installed on "
              + listed(busy)
              + ", because a transaction kept it in use."
              + describeOpenWriters(),
          "End that transaction, and cut over again.");
    }
  }

  void raise(String holder, Deadline deadline) {
    if (!call(fence -> fence.raise(scope, holder, deadline.left()))) {
      throw NotSafeException.of(
          "A transaction that has written to the "
              + (database.equals(live.job().source()) ? "source" : "target")
              + " did not end in time."
              + describeOpenWriters(),
          "End that transaction, and cut over again.");
    }
  }

  Optional<String> holder() {
    return call(fence -> fence.holder(scope));
  }

  Optional<String> state(long ownAlters) {
    return call(fence -> fence.state(scope, ownAlters));
  }

  /** DDL on the tables waits while the work runs. The work gets a check that this is still so. */
  void holdingOffDdl(Consumer<Runnable> work) {
    run(fence -> work.accept(fence.holdOffDdl(scope)));
  }

  /** Waits until the tables can get triggers at once. */
  void awaitReaders(Deadline deadline) {
    List<TableName> busy = new ArrayList<>();
    if (!deadline.await(
        live.attempt(), () -> leavesNone(busy, fence -> fence.blockedByReaders(scope)))) {
      throw NotSafeException.of(
          "The target cannot get its triggers, because a transaction keeps "
              + listed(busy)
              + " in use.",
          "End that transaction, and cut over again.");
    }
  }

  void lift(String holder) {
    run(fence -> fence.lift(scope, holder));
  }

  /** Returns a sentence if busy tables keep a part of the fence. That part refuses nothing. */
  Optional<String> remove(Deadline deadline) {
    List<TableName> busy = new ArrayList<>();
    return deadline.await(live.attempt(), () -> leavesNone(busy, fence -> fence.remove(scope)))
        ? Optional.empty()
        : Optional.of(
            "The fence's triggers are still on "
                + listed(busy)
                + ", because a transaction kept it in use. They refuse nothing.");
  }

  List<String> liftStatements() {
    return call(fence -> fence.liftStatements(scope));
  }

  List<String> openWriters() {
    return call(fence -> fence.openWriters(scope));
  }

  String describeOpenWriters() {
    List<String> open = openWriters();
    return open.isEmpty() ? "" : " Open transactions that have written: " + listed(open) + ".";
  }

  /** Other sessions queue behind each try, so they get time to run between two tries. */
  private boolean leavesNone(List<TableName> busy, Function<WriteFence, List<TableName>> work) {
    if (!busy.isEmpty()) {
      live.attempt().pause(Duration.ofSeconds(1));
    }
    busy.clear();
    busy.addAll(call(work));
    return busy.isEmpty();
  }

  private static String listed(List<?> items) {
    return items.stream().limit(10).map(Object::toString).collect(joining(", "));
  }

  private void run(Consumer<WriteFence> work) {
    call(
        fence -> {
          work.accept(fence);
          return true;
        });
  }

  private <T> T call(Function<WriteFence, T> work) {
    return live.stores()
        .writing(database, live.attempt(), sink -> work.apply(sink.get(WriteFence.class)));
  }
}
