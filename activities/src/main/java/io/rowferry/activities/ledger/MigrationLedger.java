package io.rowferry.activities.ledger;

import static java.util.stream.Collectors.toMap;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.sink.LedgerRemoval;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and writes one migration's records in the target, in a session's transaction. */
public final class MigrationLedger {
  private static final String SCOPE_PREFIX = "migration ";
  private static final String PLAN = "plan";
  private static final String STEP = "step";
  private static final String VALUE = "value";

  /** Keeps each record, and each statement that writes some, far below a server's packet limit. */
  private static final int PART_CHARACTERS = 200_000;

  /** Plans by their digest. Each phase and each range of a verification needs the whole plan. */
  private static final Cache<String, MigrationPlan> PLANS =
      CacheBuilder.newBuilder().softValues().maximumSize(2).build();

  private final LedgerStorage records;
  private final String scope;

  record StoredRowCount(StoredName table, long rows) {}

  record StoredRowCounts(List<StoredRowCount> tables) {}

  record StoredRules(List<String> flags) {}

  record StoredPart(List<StoredObject> objects, List<String> preamble, List<String> notes) {}

  public MigrationLedger(SinkSession session, String migration) {
    this.records = session.records();
    this.scope = SCOPE_PREFIX + migration;
  }

  /** The migrations that have records in a target whose ledger exists. */
  public static List<String> ids(SinkSession session) {
    return session.get(LedgerRemoval.class).scopes().stream()
        .filter(scope -> scope.startsWith(SCOPE_PREFIX))
        .map(scope -> scope.substring(SCOPE_PREFIX.length()))
        .toList();
  }

  public String scope() {
    return scope;
  }

  public Optional<MigrationState> state() {
    return value("state", StoredMigration.class).map(StoredMigration::restore);
  }

  public void putState(MigrationState state) {
    records.put(
        new LedgerStorage.Key(scope, VALUE, "state"),
        LedgerFormat.write(StoredMigration.of(state)));
  }

  /** The job's rules under which the migration began, each as its flag. */
  public List<String> rules() {
    return value("rules", StoredRules.class).map(StoredRules::flags).orElse(List.of());
  }

  public void putRules(List<String> flags) {
    records.put(
        new LedgerStorage.Key(scope, VALUE, "rules"), LedgerFormat.write(new StoredRules(flags)));
  }

  /**
   * How many rows the load has written into each table. Empty while the load has its own records.
   */
  public Map<TableName, Long> rowCounts() {
    return value("rows", StoredRowCounts.class).stream()
        .flatMap(counts -> counts.tables().stream())
        .collect(toMap(count -> count.table().restore(), StoredRowCount::rows));
  }

  public void putRowCounts(Map<TableName, Long> rows) {
    List<StoredRowCount> counts =
        rows.entrySet().stream()
            .map(table -> new StoredRowCount(StoredName.of(table.getKey()), table.getValue()))
            .toList();
    records.put(
        new LedgerStorage.Key(scope, VALUE, "rows"),
        LedgerFormat.write(new StoredRowCounts(counts)));
  }

  /** Replaces the plan, and returns its digest. */
  public String putPlan(MigrationPlan plan) {
    records
        .list(scope, PLAN)
        .keySet()
        .forEach(name -> records.delete(new LedgerStorage.Key(scope, PLAN, name)));
    List<String> digests = new ArrayList<>();
    putPart(new StoredPart(List.of(), plan.preamble(), plan.notes()), digests);
    List<StoredObject> part = new ArrayList<>();
    int characters = 0;
    for (PlannedObject object : plan.objects()) {
      StoredObject stored = StoredObject.of(object);
      part.add(stored);
      characters += LedgerText.write(stored).length();
      if (characters > PART_CHARACTERS) {
        putPart(new StoredPart(part, List.of(), List.of()), digests);
        part.clear();
        characters = 0;
      }
    }
    putPart(new StoredPart(part, List.of(), List.of()), digests);
    return LedgerText.digest(digests.toString());
  }

  /** Reads the plan that this run has stored, and fails if it is no longer that plan. */
  public MigrationPlan plan(String digest) {
    MigrationPlan plan = PLANS.getIfPresent(digest);
    if (plan == null) {
      List<String> digests = new ArrayList<>();
      plan = readPlan(digests);
      if (!LedgerText.digest(digests.toString()).equals(digest)) {
        throw StoreException.permanent(
            "The migration's plan in the target's rowferry_ledger was changed by someone else, so it is not used. Run the migration again.");
      }
      PLANS.put(digest, plan);
    }
    return plan;
  }

  /** Reads whatever plan is stored. It may be shown and compared, but none of its SQL may run. */
  public MigrationPlan uncheckedPlan() {
    return readPlan(new ArrayList<>());
  }

  /** Returns the steps by their {@link #stepName}. */
  public Map<String, StepRecord> steps() {
    Map<String, StepRecord> steps = new HashMap<>();
    records
        .list(scope, STEP)
        .forEach(
            (name, text) -> steps.put(name, LedgerFormat.read(text, StoredStep.class).restore()));
    return steps;
  }

  public Optional<StepRecord> step(String name) {
    return records
        .get(new LedgerStorage.Key(scope, STEP, name), LedgerStorage.Lock.NONE)
        .map(text -> LedgerFormat.read(text, StoredStep.class).restore());
  }

  public void putStep(String name, StepRecord step) {
    records.put(new LedgerStorage.Key(scope, STEP, name), LedgerFormat.write(StoredStep.of(step)));
  }

  public static String stepName(PlannedObject object, String phase) {
    return phase + " " + LedgerText.digest(object.id());
  }

  public void erase() {
    records.deleteScope(scope);
  }

  private void putPart(StoredPart part, List<String> digests) {
    String text = LedgerFormat.write(part);
    records.insert(
        Map.of(new LedgerStorage.Key(scope, PLAN, LedgerText.name(digests.size())), text));
    digests.add(LedgerText.digest(text));
  }

  /** Reads one part at a time, so that the whole text is never in memory. */
  private MigrationPlan readPlan(List<String> digests) {
    List<PlannedObject> objects = new ArrayList<>();
    List<String> preamble = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    while (true) {
      Optional<String> text =
          records.get(
              new LedgerStorage.Key(scope, PLAN, LedgerText.name(digests.size())),
              LedgerStorage.Lock.NONE);
      if (text.isEmpty()) {
        return new MigrationPlan(objects, preamble, notes);
      }
      digests.add(LedgerText.digest(text.get()));
      StoredPart part = LedgerFormat.read(text.get(), StoredPart.class);
      part.objects().forEach(object -> objects.add(object.restore()));
      preamble.addAll(part.preamble());
      notes.addAll(part.notes());
    }
  }

  private <T extends Record> Optional<T> value(String name, Class<T> type) {
    return records
        .get(new LedgerStorage.Key(scope, VALUE, name), LedgerStorage.Lock.NONE)
        .map(text -> LedgerFormat.read(text, type));
  }
}
