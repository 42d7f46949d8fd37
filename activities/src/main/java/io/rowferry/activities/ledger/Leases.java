package io.rowferry.activities.ledger;

import com.google.common.collect.Maps;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.run.StepFailure;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Records which run owns each table. A write commits only if its run still holds the lease, with
 * the same epoch as when the write began.
 */
public final class Leases {
  private static final String SCOPE = "leases";
  private static final String KIND = "table";

  private final LedgerStorage records;
  private final String runId;

  /**
   * A table's owner.
   *
   * @param epoch is raised to keep the writes in progress from committing
   * @param active false while the run is stopped and waits to be resumed
   */
  record StoredLease(String run, long epoch, boolean active) {}

  public Leases(SinkSession session, String runId) {
    this.records = session.records();
    this.runId = runId;
  }

  public static StepFailure lost() {
    return new StepFailure(
        StepFailure.Kind.PERMANENT,
        "The run no longer owns its tables: it has ended, or another run or a clean-up took them over.");
  }

  /** The tables that a plan writes and that another run could write too. */
  public static List<TableName> tablesOf(TablePlan plan) {
    boolean shared =
        plan.rows().kind() == TablePlan.Target.USER_STAGING
            || plan.rows().kind() == TablePlan.Target.KEPT_STAGING;
    return shared ? List.of(plan.sink(), plan.rows().target()) : List.of(plan.sink());
  }

  /** Finds the other runs that own any of the tables. Maps each run to one of those tables. */
  public Map<String, TableName> otherOwners(Collection<TableName> tables) {
    Map<String, String> all = records.list(SCOPE, KIND);
    Map<String, TableName> owners = new TreeMap<>();
    for (TableName table : tables) {
      Optional.ofNullable(all.get(key(table).name()))
          .ifPresent(
              text -> owners.putIfAbsent(LedgerFormat.read(text, StoredLease.class).run(), table));
    }
    owners.remove(runId);
    return owners;
  }

  /** Takes the leases. Fails if another run has just taken one. */
  public void take(List<TablePlan> plans) {
    String lease = LedgerFormat.write(new StoredLease(runId, 1, true));
    Map<LedgerStorage.Key, String> texts =
        new TreeMap<>(Comparator.comparing(LedgerStorage.Key::name));
    plans.stream()
        .flatMap(plan -> tablesOf(plan).stream())
        .forEach(table -> texts.put(key(table), lease));
    records.insert(texts);
  }

  /** Returns the current epoch. A write reads it before it begins. */
  public long epoch(TablePlan plan) {
    return owned(plan.sink(), LedgerStorage.Lock.NONE)
        .filter(StoredLease::active)
        .orElseThrow(Leases::lost)
        .epoch();
  }

  /** Returns the epoch, and locks the lease against changes until this transaction ends. */
  public long fence(TablePlan plan) {
    return owned(plan.sink(), LedgerStorage.Lock.SHARED)
        .filter(StoredLease::active)
        .orElseThrow(Leases::lost)
        .epoch();
  }

  /** Like {@link #epoch}, for several tables. The result is only for comparing. */
  public Map<String, Long> epochs(List<TablePlan> plans) {
    return activeEpochs(plans, LedgerStorage.Lock.NONE);
  }

  /** Fences each of the tables, and returns their {@link #epochs}. */
  public Map<String, Long> fenceAll(List<TablePlan> plans) {
    return activeEpochs(plans, LedgerStorage.Lock.SHARED);
  }

  private Map<String, Long> activeEpochs(List<TablePlan> plans, LedgerStorage.Lock lock) {
    List<TableName> tables = plans.stream().map(TablePlan::sink).distinct().toList();
    Map<String, StoredLease> leases = owned(tables, lock);
    if (leases.values().stream().filter(StoredLease::active).count() < tables.size()) {
      throw lost();
    }
    return Map.copyOf(Maps.transformValues(leases, StoredLease::epoch));
  }

  /**
   * Raises the epoch. It waits for writes that have called {@link #fence}; the others cannot
   * commit.
   */
  public void advance(TablePlan plan, boolean active) {
    StoredLease lease = owned(plan.sink(), LedgerStorage.Lock.EXCLUSIVE).orElseThrow(Leases::lost);
    records.put(
        key(plan.sink()), LedgerFormat.write(new StoredLease(runId, lease.epoch() + 1, active)));
  }

  /** Like {@link #advance}, for a run that must be active. */
  public void restart(TablePlan plan) {
    if (owned(plan.sink(), LedgerStorage.Lock.EXCLUSIVE).filter(StoredLease::active).isEmpty()) {
      throw lost();
    }
    advance(plan, true);
  }

  public void release(List<TablePlan> plans) {
    List<TableName> tables = plans.stream().flatMap(plan -> tablesOf(plan).stream()).toList();
    records.deleteAll(
        SCOPE, KIND, List.copyOf(owned(tables, LedgerStorage.Lock.EXCLUSIVE).keySet()));
  }

  private Map<String, StoredLease> owned(List<TableName> tables, LedgerStorage.Lock lock) {
    Map<String, StoredLease> leases = new HashMap<>();
    // The leases of one run mostly have the same text.
    Map<String, StoredLease> parsed = new HashMap<>();
    records
        .getAll(SCOPE, KIND, tables.stream().map(table -> key(table).name()).toList(), lock)
        .forEach(
            (name, text) ->
                leases.put(
                    name,
                    parsed.computeIfAbsent(
                        text, absent -> LedgerFormat.read(text, StoredLease.class))));
    leases.values().removeIf(lease -> !lease.run().equals(runId));
    return leases;
  }

  private Optional<StoredLease> owned(TableName table, LedgerStorage.Lock lock) {
    return owned(List.of(table), lock).values().stream().findAny();
  }

  private static LedgerStorage.Key key(TableName table) {
    return new LedgerStorage.Key(SCOPE, KIND, LedgerText.digest(table));
  }
}
