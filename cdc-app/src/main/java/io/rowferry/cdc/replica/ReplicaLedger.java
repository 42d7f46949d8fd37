package io.rowferry.cdc.replica;

import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.cdc.change.ChangeJson;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What a stream keeps in its replica's ledger. It commits with the rows. */
public final class ReplicaLedger {
  private static final int FORMAT = 2;
  private static final String CLAIM = "claim";
  private static final String LANE = "lane";
  private static final String TABLE = "table";
  private static final String LETTER = "letter";
  private static final String REPLAY = "replay";

  /** The scope, shared by all streams, that says which of them writes each table. */
  public static final String WRITERS = "stream-tables";

  private static final String FIELDS = "fields";

  private final SinkSession sink;
  private final LedgerStorage records;
  private final String scope;

  /** {@code life} is that of {@link StoredState.Roll}. */
  record Claim(int format, String life) {}

  record Fields(List<String> names) {}

  /**
   * How far a lane has come.
   *
   * @param owner the reader that may move it
   * @param next the first entry that it has not applied; see {@link ApplyWorker#entry}
   * @param order the place in the source's log that this stands for
   * @param changes how many it has been given
   */
  public record Place(String owner, long next, String order, long changes) {}

  /**
   * A dead letter that the replica still lacks.
   *
   * @param offset of the change in the topic of dead letters
   * @param key a digest of the row's key, or of the whole row where there is none
   */
  public record Letter(long offset, TableName table, String key, String row, String cause) {}

  public ReplicaLedger(SinkSession sink, String stream) {
    this.sink = sink;
    this.records = sink.records();
    this.scope = "stream " + stream;
  }

  /**
   * Takes the replica from any earlier reader, and deals its tables out to so many lanes.
   *
   * @param end where the ordered topic ends, which is where a new replica begins
   */
  public void claim(String life, String owner, int lanes, long end) {
    int before = places().size();
    IntStream.range(0, Math.max(before, lanes)).forEach(this::enter);
    Optional<Claim> claim =
        records
            .get(key(CLAIM, CLAIM), LedgerStorage.Lock.EXCLUSIVE)
            .map(json -> ChangeJson.read(json, Claim.class));
    if (claim.filter(found -> found.format() > FORMAT).isPresent()) {
      throw StoreException.permanent(
          "The replica's ledger was written by a later version of Rowferry.");
    }
    if (claim.filter(found -> !found.life().equals(life)).isPresent()) {
      throw LogPosition.lost("the replica was fed from topics that Kafka no longer has");
    }
    records.put(key(CLAIM, CLAIM), ChangeJson.write(new Claim(FORMAT, life)));
    List<Place> old =
        IntStream.range(0, places().size()).mapToObj(lane -> lock(lane).orElseThrow()).toList();
    Place earliest =
        old.stream()
            .min(Comparator.comparingLong(Place::next))
            .orElse(new Place(owner, ApplyWorker.entry(end, 0), LogPosition.START, 0));
    if (old.size() != lanes && !old.isEmpty()) {
      tables().forEach(table -> put(table.appliedBefore(old.get(table.laneOf(old.size())).next())));
      IntStream.range(lanes, old.size()).forEach(lane -> records.delete(key(LANE, lane)));
    }
    records.list(scope, REPLAY).keySet().forEach(lane -> records.delete(key(REPLAY, lane)));
    for (int lane = 0; lane < lanes; lane++) {
      Place place = old.size() == lanes ? old.get(lane) : earliest;
      put(lane, new Place(owner, place.next(), place.order(), place.changes()));
    }
  }

  /** Begins a lane's transaction, and ends any that a frozen reader holds open. */
  void enter(int lane) {
    sink.locks().enter(scope, LANE + lane);
  }

  Optional<Place> lock(int lane) {
    return records
        .get(key(LANE, lane), LedgerStorage.Lock.EXCLUSIVE)
        .map(json -> ChangeJson.read(json, Place.class));
  }

  void put(int lane, Place place) {
    records.put(key(LANE, lane), ChangeJson.write(place));
  }

  public List<Place> places() {
    return all(LANE, Place.class);
  }

  public List<ReplicatedTable> tables() {
    return all(TABLE, ReplicatedTable.class);
  }

  public void put(ReplicatedTable table) {
    records.put(key(TABLE, LedgerText.digest(table.name())), ChangeJson.write(table));
  }

  /** The fields of a collection that its last load brought. They outlast {@link #forget}. */
  public Set<String> loadedFields(TableName table) {
    return records
        .get(key(FIELDS, LedgerText.digest(table)), LedgerStorage.Lock.NONE)
        .map(text -> Set.copyOf(ChangeJson.read(text, Fields.class).names()))
        .orElse(Set.of());
  }

  public void putLoadedFields(TableName table, List<String> names) {
    records.put(key(FIELDS, LedgerText.digest(table)), ChangeJson.write(new Fields(names)));
  }

  /** The table is no longer followed. If it is still captured, it will be loaded again. */
  public void forget(TableName table) {

    records.delete(key(TABLE, LedgerText.digest(table)));
    letters().stream().filter(letter -> letter.table().equals(table)).forEach(this::remove);
  }

  /** The stream's tables stay reserved for it. */
  public void forgetAll() {
    sink.locks().evict(scope);
    records.deleteScope(scope);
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
              }
            });
  }

  /** Another stream that writes this table of the replica, as "stream" and its name. */
  public Optional<String> rival(TableName table) {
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

  /** Keeps other streams from this table of the replica. Of two at once, one fails. */
  public void reserve(TableName table) {
    if (!hasReserved(table)) {
      records.insert(Map.of(writerKey(table), scope));
    }
  }

  private static LedgerStorage.Key writerKey(TableName table) {
    return new LedgerStorage.Key(WRITERS, TABLE, LedgerText.digest(table));
  }

  /** The oldest first. */
  public List<Letter> letters() {
    return all(LETTER, Letter.class);
  }

  void put(Letter letter) {
    records.put(key(LETTER, letter.offset()), ChangeJson.write(letter));
  }

  void remove(Letter letter) {
    records.delete(key(LETTER, letter.offset()));
  }

  /** Asks each lane that has dead letters to try them again. */
  public void requestReplay() {
    lanesWithLetters().forEach(lane -> records.put(key(REPLAY, lane), "wanted"));
  }

  /** A lane whose last letter a newer change has taken over no longer looks for the request. */
  public boolean isReplayPending() {
    return lanesWithLetters().stream().anyMatch(this::isReplayWanted);
  }

  private Set<Integer> lanesWithLetters() {
    int lanes = places().size();
    Set<TableName> refused = letters().stream().map(Letter::table).collect(toSet());
    return tables().stream()
        .filter(table -> refused.contains(table.name()))
        .map(table -> table.laneOf(lanes))
        .collect(toSet());
  }

  boolean isReplayWanted(int lane) {
    return records.get(key(REPLAY, lane), LedgerStorage.Lock.NONE).isPresent();
  }

  void replayed(int lane) {
    records.delete(key(REPLAY, lane));
  }

  private <T> List<T> all(String kind, Class<T> type) {
    return records.exist()
        ? new TreeMap<>(records.list(scope, kind))
            .values().stream().map(json -> ChangeJson.read(json, type)).toList()
        : List.of();
  }

  private LedgerStorage.Key key(String kind, long number) {
    return key(kind, "%019d".formatted(number));
  }

  private LedgerStorage.Key key(String kind, String name) {
    return new LedgerStorage.Key(scope, kind, name);
  }
}
