package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Fences the target from before its rows are compared until the cutover ends, so that only the
 * follower writes to it. A row that someone else wrote would not be among the keys to recheck.
 */
final class TargetGuard {
  private final CutoverLedger ledger;
  private final DatabaseFence fence;

  TargetGuard(LiveMigration live, List<TableName> tables) {
    ledger = new CutoverLedger(live);
    fence = DatabaseFence.ofTarget(live, tables);
  }

  /**
   * Raises the fence, unless the account cannot. It keeps the holder of a fence that is raised
   * already, by an interrupted attempt or by the cutover that this one rolls back.
   *
   * @return what the account lacks for it, if anything
   */
  Optional<CheckFindings.Finding> raise(String holder, Deadline deadline) {
    CheckFindings findings = new CheckFindings();
    fence.check(findings);
    if (findings.problems().isEmpty()) {
      fence.install(deadline);
      fence.raise(fence.holder().orElse(holder), deadline);
    }
    return findings.problems().stream().findFirst();
  }

  /** Stays equal for as long as only the follower can have written. Empty without a fence. */
  Optional<String> state(long ownAlters) {
    return fence.state(ownAlters);
  }

  /** See {@link DatabaseFence#holdingOffDdl}. */
  void holdingOffDdl(Consumer<Runnable> work) {
    fence.holdingOffDdl(work);
  }

  /** For a cutover that ends undecided. The fence of an earlier cutover stays. */
  Optional<String> release() {
    return fence.holder().filter(ledger::isOfEarlierTurn).isPresent()
        ? Optional.empty()
        : fence.remove(Deadline.after(0));
  }

  /** Lets the application write after a decided cutover. The fence of a later cutover stays. */
  void open() {
    fence.holder().filter(holder -> !ledger.isOfLaterTurn(holder)).ifPresent(fence::lift);
  }

  /** Drops the triggers of a fence that has been opened, and not raised again. */
  Optional<String> removeOpened() {
    return fence.holder().isPresent() ? Optional.empty() : fence.remove(Deadline.after(0));
  }
}
