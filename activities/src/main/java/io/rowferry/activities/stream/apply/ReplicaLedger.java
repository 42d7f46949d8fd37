package io.rowferry.activities.stream.apply;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.StoredTableList;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamRecord;
import io.rowferry.activities.stream.SupersededException;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What a stream keeps in its replica's ledger. It commits with the rows. */
public final class ReplicaLedger {
  private static final int FORMAT = 2;
  private static final String SCOPE_PREFIX = "stream ";
  private static final String CLAIM = "claim";
  private static final String WORKER = "lane";
  private static final String TABLE = "table";
  private static final String DEAD_LETTER = "letter";
  private static final String REPLAY = "replay";

  /** The scope, shared by all streams, that says which stream writes each table. */
  public static final String WRITERS = "stream-tables";

  private static final String FIELDS = "fields";
  private static final String LINEAGE = "lineage";

  // Only the direct transport writes these three kinds. With Kafka, they are in topics.
  private static final String CAPTURED = "captured";
  private static final String HISTORY = "history";
  private static final String MESSAGE = "message";

  private final SinkSession sink;
  private final LedgerStorage records;
  private final String scope;

  /** {@code life} is the generation of the {@link CapturedTables}. */
  record StoredClaim(int format, String life) implements StreamRecord {}

  record StoredFields(List<String> names) implements StreamRecord {}

  record StoredLineage(String id) implements StreamRecord {}

  /**
   * A refused change that the replica still lacks.
   *
   * @param offset the number under which the transport has stored its {@link DeadLetterMessage}
   * @param key a digest of the row's key, or of the whole row if it has no key
   */
  public record DeadLetter(long offset, TableName table, String key, String row, String cause) {}

  /**
   * Runs the work in a session of the replica, and commits. Creates the ledger if it is missing.
   */
  public static void update(StreamContext context, Consumer<ReplicaLedger> work) {
    update(context, (sink, ledger) -> work.accept(ledger));
  }

  public static void update(StreamContext context, BiConsumer<SinkSession, ReplicaLedger> work) {
    context.stores().sink(context.replica()).create();
    context.writing(
        sink -> {
          StepFailures.doAt(
              "The replica needs the table rowferry_ledger in the account's default schema",
              sink.records()::create);
          work.accept(sink, new ReplicaLedger(sink, context.stream().name()));
          sink.commit();
          return true;
        });
  }

  public static <T> T read(StreamContext context, Function<ReplicaLedger, T> work) {
    return context.writing(sink -> work.apply(new ReplicaLedger(sink, context.stream().name())));
  }

  public ReplicaLedger(SinkSession sink, String stream) {
    this.sink = sink;
    this.records = sink.records();
    this.scope = SCOPE_PREFIX + stream;
  }

  /**
   * Takes the replica over from any earlier instance, and divides its tables among the workers.
   *
   * @param firstEntry where a replica begins that has no position yet
   */
  public void claim(String generation, String owner, int workers, long firstEntry) {
    IntStream.range(0, Math.max(positions().size(), workers)).forEach(this::enter);
    if (records
        .get(key(CLAIM, CLAIM), LedgerStorage.Lock.EXCLUSIVE)
        .map(json -> ChangeJson.read(json, FORMAT, StoredClaim.class))
        .filter(claim -> !claim.life().equals(generation))
        .isPresent()) {
      throw LogPosition.lost(
          "the replica's ledger belongs to an earlier stream of this name, or to topics that Kafka no longer has");
    }
    records.put(key(CLAIM, CLAIM), ChangeJson.write(new StoredClaim(FORMAT, generation)));
    List<WorkerPosition> old =
        IntStream.range(0, positions().size())
            .mapToObj(worker -> lock(worker).orElseThrow())
            .toList();
    WorkerPosition earliest =
        old.stream()
            .min(Comparator.comparingLong(WorkerPosition::next))
            .orElse(new WorkerPosition(owner, firstEntry, LogPosition.START, 0, null));
    if (old.size() != workers && !old.isEmpty()) {
      tables()
          .forEach(table -> put(table.appliedBefore(old.get(table.workerOf(old.size())).next())));
      IntStream.range(workers, old.size()).forEach(worker -> records.delete(key(WORKER, worker)));
    }
    records.list(scope, REPLAY).keySet().forEach(worker -> records.delete(key(REPLAY, worker)));
    for (int worker = 0; worker < workers; worker++) {
      put(worker, (old.size() == workers ? old.get(worker) : earliest).ownedBy(owner));
    }
  }

  /** Throws if another instance has claimed the replica. */
  public void requireOwner(String owner) {
    if (positions().stream().anyMatch(position -> !position.owner().equals(owner))) {
      throw new SupersededException();
    }
  }

  /** Begins a worker's transaction, and ends any that a frozen instance holds open. */
  private void enter(int worker) {
    sink.locks().enter(scope, WORKER + worker);
  }

  /** Begins a worker's transaction, and returns its position. Throws if it has another owner. */
  public WorkerPosition lock(int worker, String owner) {
    enter(worker);
    return lock(worker)
        .filter(found -> found.owner().equals(owner))
        .orElseThrow(SupersededException::new);
  }

  private Optional<WorkerPosition> lock(int worker) {
    return records
        .get(key(WORKER, worker), LedgerStorage.Lock.EXCLUSIVE)
        .map(json -> ChangeJson.read(json, StoredWorkerPosition.class).restore());
  }

  public void put(int worker, WorkerPosition position) {
    records.put(key(WORKER, worker), ChangeJson.write(StoredWorkerPosition.of(position)));
  }

  public List<WorkerPosition> positions() {
    return all(WORKER, json -> ChangeJson.read(json, StoredWorkerPosition.class).restore());
  }

  public List<ReplicatedTable> tables() {
    return all(TABLE, json -> ChangeJson.read(json, StoredReplicatedTable.class).restore());
  }

  public void put(ReplicatedTable table) {
    records.put(
        key(TABLE, LedgerText.digest(table.name())),
        ChangeJson.write(StoredReplicatedTable.of(table)));
  }

  /** The columns of a table without fixed columns at its last load. {@link #forget} keeps them. */
  public Set<String> loadedFields(TableName table) {
    return records
        .get(key(FIELDS, LedgerText.digest(table)), LedgerStorage.Lock.NONE)
        .map(text -> Set.copyOf(ChangeJson.read(text, StoredFields.class).names()))
        .orElse(Set.of());
  }

  public void putLoadedFields(TableName table, List<String> names) {
    records.put(key(FIELDS, LedgerText.digest(table)), ChangeJson.write(new StoredFields(names)));
  }

  /**
   * The {@link VersionedTables#lineage} that this source table was loaded into, if there is one.
   */
  Optional<String> lineage(TableName table) {
    return records
        .get(key(LINEAGE, LedgerText.digest(table)), LedgerStorage.Lock.NONE)
        .map(text -> ChangeJson.read(text, StoredLineage.class).id());
  }

  public void putLineage(TableName table, String id) {
    records.put(key(LINEAGE, LedgerText.digest(table)), ChangeJson.write(new StoredLineage(id)));
  }

  /** The table is no longer followed. If it is still captured, it will be loaded again. */
  public void forget(TableName table) {

    records.delete(key(TABLE, LedgerText.digest(table)));
    deadLetters().stream()
        .filter(deadLetter -> deadLetter.table().equals(table))
        .forEach(this::remove);
  }

  /** Deletes the stream's records. Its tables stay reserved for it. */
  public void forgetAll() {
    sink.locks().evict(scope);
    records.deleteScope(scope);
    ComparisonLedger.forgetAll(sink, scope.substring(SCOPE_PREFIX.length()));
  }

  /** Lets other streams have the tables that this one has reserved and does not follow. */
  public void releaseUnfollowed() {
    Set<String> followed =
        tables().stream().map(table -> LedgerText.digest(table.sink())).collect(toSet());
    records
        .list(WRITERS, TABLE)
        .forEach(
            (table, writer) -> {
              if (writer.equals(scope) && !followed.contains(table)) {
                records.delete(new LedgerStorage.Key(WRITERS, TABLE, table));
                new TablePositions(sink).forgetLogMark(table);
              }
            });
  }

  /** The names of the streams that have reserved tables of this replica. */
  public static Set<String> streams(SinkSession sink) {
    return sink.records().exist()
        ? sink.records().list(WRITERS, TABLE).values().stream()
            .map(writer -> writer.substring(SCOPE_PREFIX.length()))
            .collect(toSet())
        : Set.of();
  }

  /** Another stream that writes this table of the replica, as "stream" and its name. */
  public Optional<String> otherWriter(TableName table) {
    return records.exist()
        ? records
            .get(writerKey(table), LedgerStorage.Lock.NONE)
            .filter(writer -> !writer.equals(scope))
        : Optional.empty();
  }

  /** Whether this table of the replica is the stream's, so that a load may replace its rows. */
  public boolean hasReserved(TableName table) {
    return records.exist()
        && records.get(writerKey(table), LedgerStorage.Lock.NONE).equals(Optional.of(scope));
  }

  /** Reserves a table of the replica for this stream. If two streams try at once, one fails. */
  public void reserve(TableName table) {
    if (!hasReserved(table)) {
      records.insert(Map.of(writerKey(table), scope));
    }
  }

  private static LedgerStorage.Key writerKey(TableName table) {
    return new LedgerStorage.Key(WRITERS, TABLE, LedgerText.digest(table));
  }

  /** The oldest first. */
  public List<DeadLetter> deadLetters() {
    return all(DEAD_LETTER, json -> ChangeJson.read(json, StoredDeadLetter.class).restore());
  }

  void put(DeadLetter deadLetter) {
    records.put(
        key(DEAD_LETTER, deadLetter.offset()), ChangeJson.write(StoredDeadLetter.of(deadLetter)));
  }

  void remove(DeadLetter deadLetter) {
    records.delete(key(DEAD_LETTER, deadLetter.offset()));
    records.delete(key(MESSAGE, deadLetter.offset()));
  }

  public void putMessage(long number, DeadLetterMessage message) {
    records.put(key(MESSAGE, number), ChangeJson.write(message));
  }

  public Optional<DeadLetterMessage> message(long number) {
    return records
        .get(key(MESSAGE, number), LedgerStorage.Lock.NONE)
        .map(json -> ChangeJson.read(json, DeadLetterMessage.class));
  }

  public Optional<CapturedTables> captured() {
    return records
        .get(key(CAPTURED, CAPTURED), LedgerStorage.Lock.NONE)
        .map(StoredTableList::parse);
  }

  public void putCaptured(CapturedTables tables) {
    records.put(key(CAPTURED, CAPTURED), ChangeJson.write(StoredTableList.of(tables)));
  }

  /** The records of the schema's history, in order. */
  public List<String> history() {
    return all(HISTORY, ChangeJson::readText);
  }

  public void putHistory(int index, String record) {
    records.put(key(HISTORY, index), ChangeJson.writeText(record));
  }

  /** Asks each worker that has dead letters to try them again. */
  public void requestReplay() {
    workersWithDeadLetters().forEach(worker -> records.put(key(REPLAY, worker), "wanted"));
  }

  /** A worker stops looking for the request once it has no dead letter left. */
  public boolean isReplayPending() {
    return workersWithDeadLetters().stream().anyMatch(this::isReplayWanted);
  }

  private Set<Integer> workersWithDeadLetters() {
    int workers = positions().size();
    Set<TableName> refused = deadLetters().stream().map(DeadLetter::table).collect(toSet());
    return tables().stream()
        .filter(table -> refused.contains(table.name()))
        .map(table -> table.workerOf(workers))
        .collect(toSet());
  }

  boolean isReplayWanted(int worker) {
    return records.get(key(REPLAY, worker), LedgerStorage.Lock.NONE).isPresent();
  }

  void replayed(int worker) {
    records.delete(key(REPLAY, worker));
  }

  private <T> List<T> all(String kind, Function<String, T> parse) {
    return records.exist()
        ? new TreeMap<>(records.list(scope, kind)).values().stream().map(parse).toList()
        : List.of();
  }

  private LedgerStorage.Key key(String kind, long number) {
    return key(kind, "%019d".formatted(number));
  }

  private LedgerStorage.Key key(String kind, String name) {
    return new LedgerStorage.Key(scope, kind, name);
  }
}
