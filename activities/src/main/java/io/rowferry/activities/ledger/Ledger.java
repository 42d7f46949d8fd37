package io.rowferry.activities.ledger;

import static io.rowferry.activities.ledger.LedgerFormat.read;
import static io.rowferry.activities.ledger.LedgerFormat.write;
import static io.rowferry.activities.ledger.LedgerText.name;
import static java.util.stream.Collectors.toMap;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.rowferry.activities.plan.Analysis;
import io.rowferry.activities.plan.RunPlan;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads and writes one run's records, in a session's transaction. */
public final class Ledger {
  private static final String RUN = "run";
  private static final String TABLE = "table";
  private static final String TASK = "task";
  private static final String CHUNK = "chunk";
  private static final String DOUBT = "doubt";

  /**
   * Caches parsed plans. Most steps read every table's plan, and parsing many would dominate their
   * time.
   */
  private static final Cache<String, TablePlan> PLANS =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(4_000_000)
          .weigher((String text, TablePlan plan) -> text.length())
          .build();

  private final LedgerStorage records;
  private final String runId;

  /**
   * The stages that a table passes through, in order. LINKED means that it has its foreign keys.
   */
  public enum Stage {
    PREPARED,
    PUBLISHED,
    BUILT,
    LINKED
  }

  /** The result of a stage. */
  public record Outcome(long deleted, List<String> warnings) {
    public static final Outcome PLAIN = new Outcome(0, List.of());
  }

  /**
   * A chunk that has been copied.
   *
   * @param instant identifies the snapshot that it read; empty if it read no shared snapshot
   * @param checksum of the rows as they were read; empty if the sink's own rows can be compared
   * @param changed how many values the job's rules changed, by the sink's column
   */
  public record Copied(
      long rows,
      long bytes,
      long rejected,
      String instant,
      String checksum,
      Map<String, Long> changed) {
    public Copied asOf(String newInstant, long newRows, Map<String, Long> newChanged) {
      return new Copied(newRows, bytes, rejected, newInstant, checksum, newChanged);
    }
  }

  public Ledger(SinkSession session, String runId) {
    this.records = session.records();
    this.runId = runId;
  }

  /** Stores a plan. If there is a key, the tasks are signed with it. */
  public void store(Analysis analysis, @Nullable String planKey) {
    PlanSignatures signatures = new PlanSignatures(planKey);
    Map<LedgerStorage.Key, String> texts = new LinkedHashMap<>();
    texts.put(key(RUN, "plan"), write(StoredRunPlan.of(analysis.run())));
    analysis
        .tables()
        .forEach(table -> texts.put(key(TABLE, table.number()), write(StoredTablePlan.of(table))));
    IntStream.range(0, analysis.tasks().size())
        .forEach(
            task ->
                texts.put(
                    key(TASK, task),
                    write(
                        StoredTask.of(
                            signatures.sign(analysis.tasks().get(task), analysis.tables())))));
    records.insert(texts);
  }

  public void replace(RunPlan plan) {
    records.put(key(RUN, "plan"), write(StoredRunPlan.of(plan)));
  }

  public void replace(int number, Task task) {
    records.put(key(TASK, number), write(StoredTask.of(task)));
  }

  public Optional<RunPlan> findPlan() {
    return value("plan").map(text -> read(text, StoredRunPlan.class).restore());
  }

  public RunPlan plan() {
    return findPlan().orElseThrow(Leases::lost);
  }

  /** Returns the plans with these numbers, by number. */
  public Map<Integer, TablePlan> tables(List<Integer> numbers) {
    List<String> names = numbers.stream().map(LedgerText::name).toList();
    Map<String, String> texts = records.getAll(runId, TABLE, names, LedgerStorage.Lock.NONE);
    if (!texts.keySet().containsAll(names)) {
      throw Leases.lost();
    }
    return texts.values().stream()
        .map(Ledger::readPlan)
        .collect(toMap(TablePlan::number, plan -> plan));
  }

  /** Returns the table plans. A plan's index in the list is its number. */
  public List<TablePlan> tables() {
    return new TreeMap<>(records.list(runId, TABLE))
        .values().stream().map(Ledger::readPlan).toList();
  }

  public Map<Integer, Task> tasks(int first, int end) {
    return range(TASK, first, end, text -> read(text, StoredTask.class).restore());
  }

  public Map<Integer, Copied> chunks(int first, int end) {
    return range(CHUNK, first, end, text -> read(text, StoredChunk.class).restore());
  }

  public Map<Integer, Copied> chunks(TablePlan table) {
    return chunks(table.firstChunk(), table.firstChunk() + table.chunks());
  }

  public void record(int chunk, Copied copied) {
    record(Map.of(chunk, copied));
  }

  /** Records the chunks, which are given by number. */
  public void record(Map<Integer, Copied> chunks) {
    Map<LedgerStorage.Key, String> texts = new LinkedHashMap<>();
    chunks.forEach((chunk, copied) -> texts.put(key(CHUNK, chunk), write(StoredChunk.of(copied))));
    records.insert(texts);
  }

  public void replace(int chunk, Copied copied) {
    records.put(key(CHUNK, chunk), write(StoredChunk.of(copied)));
  }

  public void forgetChunk(int chunk) {
    records.delete(key(CHUNK, chunk));
  }

  /** Records that the chunk's rows may be in the sink although the chunk has no record. */
  public void markInDoubt(int chunk) {
    records.put(key(DOUBT, chunk), "true");
  }

  public boolean isInDoubt(int chunk) {
    return records.get(key(DOUBT, chunk), LedgerStorage.Lock.NONE).isPresent();
  }

  public void forgetChunks(TablePlan table) {
    chunks(table).keySet().forEach(this::forgetChunk);
    range(DOUBT, table.firstChunk(), table.firstChunk() + table.chunks(), text -> text)
        .keySet()
        .forEach(chunk -> records.delete(key(DOUBT, chunk)));
  }

  /** Returns the stage's outcomes by table number. */
  public Map<Integer, Outcome> outcomes(Stage stage) {
    return range(
        kind(stage), 0, Integer.MAX_VALUE, text -> read(text, StoredOutcome.class).restore());
  }

  public boolean reached(Stage stage, TablePlan table) {
    return notYetAt(stage, List.of(table)).isEmpty();
  }

  /** Returns the tables that have not reached the stage. */
  public List<TablePlan> notYetAt(Stage stage, List<TablePlan> tables) {
    Map<String, String> reached =
        records.getAll(
            runId,
            kind(stage),
            tables.stream().map(table -> name(table.number())).toList(),
            LedgerStorage.Lock.NONE);
    return tables.stream().filter(table -> !reached.containsKey(name(table.number()))).toList();
  }

  /** Records the stage's outcomes, which are given by table number. */
  public void record(Stage stage, Map<Integer, Outcome> outcomes) {
    Map<LedgerStorage.Key, String> texts = new LinkedHashMap<>();
    new TreeMap<>(outcomes)
        .forEach(
            (table, outcome) ->
                texts.put(key(kind(stage), table), write(StoredOutcome.of(outcome))));
    records.insert(texts);
  }

  public void forget(Stage stage, TablePlan table) {
    records.delete(key(kind(stage), table.number()));
  }

  /** Reads a small named value that belongs to the whole run. */
  public Optional<String> value(String name) {
    return records.get(key(RUN, name), LedgerStorage.Lock.NONE);
  }

  public void putValue(String name, String text) {
    records.put(key(RUN, name), text);
  }

  Map<String, String> values(List<String> names) {
    return records.getAll(runId, RUN, names, LedgerStorage.Lock.NONE);
  }

  void putValues(Map<String, String> texts) {
    records.putAll(runId, RUN, texts);
  }

  Optional<String> lockValue(String name) {
    return records.get(key(RUN, name), LedgerStorage.Lock.EXCLUSIVE);
  }

  void removeValue(String name) {
    records.delete(key(RUN, name));
  }

  /** Locks the run's plan, so that transactions that call this run one at a time. */
  public void lockRun() {
    if (records.get(key(RUN, "plan"), LedgerStorage.Lock.EXCLUSIVE).isEmpty()) {
      throw Leases.lost();
    }
  }

  public void erase() {
    records.deleteScope(runId);
  }

  private static TablePlan readPlan(String text) {
    return PLANS
        .asMap()
        .computeIfAbsent(text, absent -> read(text, StoredTablePlan.class).restore());
  }

  private <T> Map<Integer, T> range(String kind, int first, int end, Function<String, T> restore) {
    Map<Integer, T> values = new TreeMap<>();
    records
        .range(runId, kind, name(first), name(end))
        .forEach((name, text) -> values.put(Integer.valueOf(name), restore.apply(text)));
    return values;
  }

  private LedgerStorage.Key key(String kind, int number) {
    return key(kind, name(number));
  }

  private LedgerStorage.Key key(String kind, String name) {
    return new LedgerStorage.Key(runId, kind, name);
  }

  private static String kind(Stage stage) {
    return stage.name().toLowerCase(Locale.ROOT);
  }
}
