package io.rowferry.cdc.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rowferry.cdc.bridge.SourceLogs;
import io.rowferry.cdc.change.StatementPolicy;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.kafka.TopicReader;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.replica.ReplicaLedger;
import io.rowferry.cdc.replica.ReplicatedTable;
import io.rowferry.cdc.watch.StreamMonitor;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/** Settles which tables a stream captures, and has the source keep their changes. */
record StreamInitializer(
    StreamContext site, StreamTopics topics, String run, StreamMonitor gauges) {
  /**
   * What came of it.
   *
   * @param origin the snapshot at which the log begins, if it was begun just now
   * @param end of the ordered topic, before anything after that snapshot is published
   * @param absent those of the roll's tables that the source does not have now
   */
  record Enrolled(
      StoredState.Roll roll, Optional<LogSnapshot> origin, long end, List<TableName> absent) {}

  /** Ends any earlier reader first, so that none can publish without the tables that join here. */
  Enrolled enrol() {
    SourceLog log = SourceLogs.of(site);
    CheckFindings server = new CheckFindings();
    log.checkServer(server);
    server.throwIfAny();
    String life = topics.ensureOwn();
    Producer<byte[], byte[]> producer = topics.cluster().producer(topics.transactionalId());
    try {
      StoredState state = StoredState.read(topics);
      StoredState.Roll before = state.roll();
      if (before == null ? log.leftover().isPresent() : !before.life().equals(life)) {
        throw LogPosition.lost(
            before == null
                ? "the source has a slot of this stream's name, of which Kafka knows nothing"
                : "the topic " + topics.ordered() + " was deleted");
      }
      long end = endOfOrdered();
      if (before == null && end > 0) {
        throw LogPosition.lost("the topic " + topics.state() + " was deleted");
      }
      // A replica's ledger shows the same, and more exactly.
      if (before == null && site.stream().replica() == null && gauges.hasRunBefore()) {
        throw LogPosition.lost("Kafka does not have its state in the topic " + topics.state());
      }
      StoredState.Roll roll = roll(life, before, tables(before));
      List<TableName> absent = absent(roll.names());
      // One that was dropped and made again is another table, which the source's updates must
      // outlive.
      new Preflight(site).source(log.unkept(roll.names())).throwIfAny();
      if (site.stream().replica() == null) {
        storePartitions(producer, state, log.partitions(roll.names()));
      }
      store(producer, StoredState.ROLL, roll);
      Optional<LogSnapshot> origin = log.establish(roll.names(), state.position());
      try {
        origin.ifPresent(
            snapshot ->
                store(
                    producer,
                    StoredState.CHECKPOINT,
                    new StoredState.Checkpoint(
                        new LogPosition(snapshot.from().apply(roll.names().get(0)), Map.of()),
                        Map.of())));
      } catch (RuntimeException e) {
        origin.ifPresent(LogSnapshot::close);
        throw e;
      }
      gauges.capturing(roll.tables().size());
      return new Enrolled(roll, origin, end, absent);
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  /** The tables that have come to match the patterns, and may join a stream that is running. */
  List<TableName> newcomers(List<TableName> captured) {
    StatementPolicy policy = new StatementPolicy(site.stream().schemaChanges());
    // Without a replica there is nothing to apply, so only a policy in force keeps a table out.
    boolean judged = site.stream().replica() != null || policy.settings().apply();
    List<TableName> fit = new ArrayList<>();
    List<String> left = new ArrayList<>();
    for (TableName table :
        matching(absent(captured)).stream().filter(table -> !captured.contains(table)).toList()) {
      Optional<String> objection =
          policy
              .objection(List.of("CREATE", "TABLE", table.name()), "")
              .filter(why -> judged)
              .or(() -> site.unlessDropped(List.of(table), () -> problemWith(table)));
      objection.ifPresentOrElse(
          why ->
              left.add(
                  "The new table "
                      + table
                      + " is not captured until the stream is started again, because "
                      + why),
          () -> fit.add(table));
    }
    left.forEach(gauges::warn);
    gauges.differs("new tables", left);
    if (site.stream().replica() == null) {
      fit.forEach(
          table -> gauges.warn(table + " is new. Its topic has its changes from now on only."));
    }
    return fit;
  }

  /** The tables that have become partitions of other captured ones, whose rows they now are. */
  List<TableName> attached(List<TableName> captured) {
    Map<TableName, TableName> parents = new HashMap<>();
    site.reading(session -> session.catalog().entries()).stream()
        .filter(Catalog.Entry::partition)
        .forEach(entry -> parents.put(entry.name(), requireNonNull(entry.parent())));
    return captured.stream()
        .filter(
            table ->
                Stream.iterate(parents.get(table), Objects::nonNull, parents::get)
                    .anyMatch(captured::contains))
        .toList();
  }

  /**
   * The captured tables that were dropped and are there again. While a replica has one, its lane
   * judges that.
   */
  List<TableName> revived(Enrolled enrolled) {
    List<TableName> revived = new ArrayList<>(enrolled.absent());
    revived.removeAll(absent(enrolled.absent()));
    if (site.stream().replica() == null) {
      List<TableName> unkept = SourceLogs.of(site).unkept(enrolled.roll().names());
      unkept.forEach(
          table -> gauges.warn(table + " was made again. Its first changes are not in its topic."));
      revived.addAll(unkept);
    }
    return revived;
  }

  private Optional<String> problemWith(TableName table) {
    Preflight check = new Preflight(site);
    check.source(List.of(table));
    return (site.stream().replica() == null ? check.findings() : check.replica(List.of(table)))
        .problems().stream().findFirst().map(Object::toString);
  }

  private List<TableName> absent(List<TableName> tables) {
    Set<TableName> present = site.tables();
    return tables.stream().filter(table -> !present.contains(table)).toList();
  }

  private long endOfOrdered() {
    try (TopicReader reader = topics.cluster().reader(topics.ordered())) {
      return reader.end();
    }
  }

  /** A pattern that no longer matches any table is reported at the next start. */
  private List<TableName> matching(List<TableName> gone) {
    try {
      return LoadJobs.selected(site, gone);
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      return List.of();
    }
  }

  /** A start matches the patterns anew. A standby goes on with the tables that there were. */
  private List<TableName> tables(StoredState.@Nullable Roll before) {
    if (before != null && before.run().equals(run)) {
      List<TableName> tables = new ArrayList<>(before.names());
      tables.addAll(newcomers(before.names()));
      tables.removeAll(attached(tables));
      return tables;
    }
    List<TableName> gone = before == null ? List.of() : gone(before);
    List<TableName> tables = LoadJobs.selected(site, gone);
    if (site.stream().replica() == null && gone.stream().anyMatch(tables::contains)) {
      gauges.warn(
          "The source no longer has "
              + gone.stream().filter(tables::contains).toList()
              + ". To stop waiting for such a table, name it in source.exclude.");
    }
    CheckFindings findings =
        new Preflight(site).source(tables.stream().filter(table -> !gone.contains(table)).toList());
    findings.throwIfAny();
    findings.warnings().forEach(warning -> gauges.warn(warning.toString()));
    return tables;
  }

  /**
   * The tables that have left the source since the last start. They stay captured, so that their
   * last changes arrive and the policy judges the drop.
   */
  private List<TableName> gone(StoredState.Roll before) {
    List<TableName> absent = absent(before.names());
    return absent.isEmpty() || site.stream().replica() == null
        ? absent
        : site.writing(sink -> new ReplicaLedger(sink, site.stream().name()).tables()).stream()
            .map(ReplicatedTable::name)
            .filter(absent::contains)
            .toList();
  }

  private StoredState.Roll roll(
      String life, StoredState.@Nullable Roll before, List<TableName> tables) {
    Map<TableName, StoredState.Captured> known =
        before == null || site.stream().replica() == null
            ? Map.of()
            : before.tables().stream()
                .collect(toMap(StoredState.Captured::table, captured -> captured));
    String now = UUID.randomUUID().toString().substring(0, 8);
    return new StoredState.Roll(
        StoredState.FORMAT,
        life,
        run,
        tables.stream()
            .map(table -> known.getOrDefault(table, new StoredState.Captured(table, now)))
            .toList());
  }

  /** For the tables that join, before the log is kept for them, so that no change goes unseen. */
  private void storePartitions(
      Producer<byte[], byte[]> producer,
      StoredState state,
      Map<TableName, Map<String, CapturedTable.Partition>> present) {
    StoredState.Roll before = state.roll();
    List<TableName> published =
        before == null || state.checkpoint() == null ? List.of() : before.names();
    present.forEach(
        (table, partitions) -> {
          String key = StoredState.partitionsKey(table);
          if (!published.contains(table) || !state.partitions().containsKey(key)) {
            store(producer, key, new StoredState.Partitioning(partitions));
          }
        });
  }

  private void store(Producer<byte[], byte[]> producer, String key, Record value) {
    KafkaCluster.run(
        () -> {
          producer.beginTransaction();
          var unused = producer.send(StoredState.record(topics, key, value));
          producer.commitTransaction();
        });
  }
}
