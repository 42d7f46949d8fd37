package io.rowferry.connectors.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.model.Filters;
import io.rowferry.activities.step.Attempt;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.servers.MongoServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.StepFailure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
@Tag("long")
class MongoFaultTest {
  private static final int DOCUMENTS = 3000;

  /** A kilobyte, so that a chunk takes several writes. */
  private static final String WIDE = "{_id: #, n: #, s: '" + "x".repeat(1000) + "'}";

  private final MongoDb source = MongoDb.create();
  private final MongoDb sink = MongoDb.create();

  @ParameterizedTest
  @ValueSource(strings = {"_id, n, s", "n, s"})
  void aLostConnectionIsRetriedAndEachDocumentLandsOnce(String columns) {
    source.fill("c", DOCUMENTS, WIDE);

    afterOneInsert(
        "closeConnection: true",
        () -> {
          try (ManualRun run = new ManualRun(copy().with("source.columns", columns))) {
            assertThatThrownBy(() -> run.copy(0))
                .isInstanceOfSatisfying(
                    StepFailure.class,
                    failure -> assertThat(failure.kind()).isEqualTo(StepFailure.Kind.TRANSIENT));
            assertThat(sink.all("c")).hasSizeLessThan(DOCUMENTS);
            heal();
            source.run("{update: 'c', updates: [{q: {_id: 1}, u: {$set: {s: 'new'}}}]}");
            run.complete();
          }
        });

    assertThat(withoutIds(sink)).isEqualTo(withoutIds(source));
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"_id, n, s", "n, s"})
  void anAttemptThatIsOvertakenAddsNothing(String columns) {
    source.fill("c", DOCUMENTS, WIDE);
    Copy copy = copy().with("source.columns", columns);
    try (ManualRun run = new ManualRun(copy)) {
      CompletableFuture<?> slow = halfWay(run, copy);
      run.copy(0);
      slow.exceptionally(overtaken -> null).join();
      assertThat(run.steps().audit(run.run()).complete()).isTrue();
      run.complete();
    }

    assertThat(withoutIds(sink)).isEqualTo(withoutIds(source));
  }

  @Test
  void aDocumentThatOnlyTheFirstAttemptSawStartsTheTableOver() {
    source.fill("c", DOCUMENTS, WIDE);
    try (ManualRun run = new ManualRun(copy())) {
      cutShort(run);
      source.collection("c").deleteOne(Filters.eq(1));
      assertThat(run.copy(0).steps().audit(run.run()).complete()).isFalse();
      run.complete();
    }

    assertThat(sink.bytes("c")).isEqualTo(source.bytes("c"));
  }

  @Test
  void aNewCollectionThatAKilledRunHalfFilledIsMadeAgainWithItsIndexes() {
    source
        .fill("c", DOCUMENTS, WIDE)
        .run("{createIndexes: 'c', indexes: [{name: 'n', key: {n: 1}}]}");
    try (ManualRun run = new ManualRun(copy())) {
      cutShort(run);
    }

    copy().run();

    assertThat(sink.bytes("c")).isEqualTo(source.bytes("c"));
    assertThat(sink.indexes("c")).isEqualTo(source.indexes("c"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void aRetryKeepsEachRejectOnce() {
    source.fill("c", DOCUMENTS, WIDE);
    sink.run("{create: 'c', validator: {n: {$ne: 1}}}");
    try (ManualRun run =
        new ManualRun(copy().with("transforms", List.of("s=upper")).with("maxRejects", 1))) {
      Attempt attempt = new Attempt();
      Run slow =
          new Run(
              run.run().id(), copy().with("maxRejects", 1).with("bandwidthThrottling", 300).job());
      CompletableFuture<?> first = inBackground(() -> run.steps(attempt).copyChunk(slow, 0));
      await().atMost(Duration.ofMinutes(1)).until(() -> !sink.all("rowferry_rejects").isEmpty());
      attempt.cancel();
      first.exceptionally(cancelled -> null).join();

      assertThat(run.complete().rejected()).isEqualTo(1);
    }

    assertThat(sink.all("rowferry_rejects")).singleElement().asString().contains("_id=1");
    assertThat(sink.all("c")).hasSize(DOCUMENTS - 1);
  }

  @Test
  void aResumeDoesNotTakeARepeatedIdForItsOwn() {
    source.insert("c", "{_id: 1, k: 1}", "{_id: 2, k: 2}", "{_id: 3, k: 2}");
    Copy copy =
        copy()
            .with("source.query", "[{$project: {_id: '$k'}}]")
            .with("chunkRows", 1)
            .with("jobs", 1);

    assertThat(copy.failure()).contains("same _id");
    assertThat(copy.with("resume", true).failure()).contains("same _id");
  }

  @Test
  void anAppendThatIsCutShortIsFinishedOrTakenBack() {
    source.fill("c", DOCUMENTS, WIDE);
    sink.insert("c", "{_id: 0, n: 2500}")
        .run("{createIndexes: 'c', indexes: [{name: 'n', key: {n: 1}, unique: true}]}");
    Copy copy = copy().with("mode", "append");

    assertThat(copy.failure()).contains("duplicate key");
    assertThat(sink.all("c")).containsExactly("{_id: 0, n: 2500}");

    sink.run("{dropIndexes: 'c', index: 'n'}");
    afterOneInsert(
        "closeConnection: true",
        () -> {
          try (ManualRun run = new ManualRun(copy)) {
            assertThatThrownBy(run::complete).isInstanceOf(StepFailure.class);
            heal();
            run.complete();
          }
        });
    assertThat(sink.bytes("c").subList(1, DOCUMENTS + 1)).isEqualTo(source.bytes("c"));

    assertThat(copy.failure()).contains("already has the _id of " + DOCUMENTS);
    assertThat(sink.bytes("c")).hasSize(DOCUMENTS + 1);
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void aStepThatItsRetryHasDoneCannotEmptyTheCollection() {
    sink.insert("c", "{_id: 1}");
    LedgerStorage.Key prepared = new LedgerStorage.Key("run", "prepared", "0");
    String url = sink.database().url();
    try (Store<SinkSession> store =
            Connector.of(url).openSink(new StoreAddress(url, null, null, Map.of()));
        SinkSession late = store.session();
        SinkSession retry = store.session()) {
      late.records().create();
      late.locks().enter("run", "prepare");
      assertThat(late.records().get(prepared, LedgerStorage.Lock.NONE)).isEmpty();
      retry.records().put(prepared, "done");
      retry.commit();

      assertThatThrownBy(() -> late.get(SinkTables.class).truncate(List.of(new TableName("", "c"))))
          .isInstanceOf(StoreException.class);
    }
    assertThat(sink.all("c")).hasSize(1);
  }

  @Test
  void aWriteCannotReachALaterCollectionOfTheSameName() {
    sink.run("{create: 'c'}");
    RowBatch row = new RowBatch(1, 1);
    row.addText("late");
    RowStream once = RowStream.of(row);
    String url = sink.database().url();
    try (Store<SinkSession> store =
            Connector.of(url).openSink(new StoreAddress(url, null, null, Map.of()));
        SinkSession late = store.session()) {
      assertThatThrownBy(
              () ->
                  late.load(
                      new TableName("", "c"),
                      List.of(Column.neutral("s", ValueType.of(Kind.TEXT), true)),
                      () -> {
                        sink.run("{drop: 'c'}").run("{create: 'c'}");
                        return once.next();
                      }))
          .hasMessageContaining("emptied or dropped");
    }
    assertThat(sink.all("c")).isEmpty();
  }

  @Test
  void cancellingEndsAQueryInFlight() {
    source.insert("c", "{_id: 1}");
    try (ManualRun run =
        new ManualRun(copy().with("source.where", "{$where: 'this._id == 1 || sleep(600000)'}"))) {
      source.insert("c", "{_id: 2}");
      Attempt attempt = new Attempt();
      CompletableFuture<?> chunk = inBackground(() -> run.steps(attempt).copyChunk(run.run(), 0));
      BsonDocument running =
          BsonDocument.parse(
              "{currentOp: 1, 'command.find': 'c', ns: '" + source.database().name() + ".c'}");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  !source
                      .client()
                      .getDatabase("admin")
                      .runCommand(running, BsonDocument.class)
                      .getArray("inprog")
                      .isEmpty());
      attempt.cancel();
      assertThatThrownBy(chunk::join).hasMessageContaining("Cancelled");
    }
  }

  @Test
  void everyDocumentArrivesOnceThoughAReplicaSetIsKilledInMidRun() {
    source.fill("c", 10 * DOCUMENTS, WIDE);
    try (MongoServer server = TestServers.orSkip(MongoServer::startReplicaSet)) {
      MongoDb replicated = MongoDb.on(server);
      Copy copy = Copy.of(source, replicated, "c").with("chunkRows", 2 * DOCUMENTS);
      CompletableFuture<?> run = inBackground(copy.with("bandwidthThrottling", 2000)::run);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> replicated.collection("c").countDocuments() > DOCUMENTS);
      server.crashAndRestart();
      run.join();
      assertThat(replicated.bytes("c")).isEqualTo(source.bytes("c"));

      for (String mode : List.of("complete", "complete-atomic", "incremental")) {
        Copy.of(source, replicated, "c").with("mode", mode).runVerified();
      }
      assertThat(Copy.of(replicated, replicated, "c").failure()).contains("onto itself");
      assertThat(replicated.leftovers()).isEmpty();
    }
  }

  private Copy copy() {
    return Copy.of(source, sink, "c");
  }

  private static List<String> withoutIds(MongoDb db) {
    return db.all("c").stream()
        .map(document -> document.replaceFirst("_id: [^,]*, ", ""))
        .sorted()
        .toList();
  }

  /** Leaves the chunk's first write in the sink. */
  private void cutShort(ManualRun run) {
    afterOneInsert(
        "errorCode: 11601",
        () -> assertThatThrownBy(() -> run.copy(0)).isInstanceOf(StepFailure.class));
    assertThat(sink.all("c")).hasSizeBetween(1, DOCUMENTS - 1);
  }

  /** Starts a slow attempt, and returns when some of its documents have arrived. */
  private CompletableFuture<?> halfWay(ManualRun run, Copy copy) {
    Run slow = new Run(run.run().id(), copy.with("bandwidthThrottling", 1200).job());
    CompletableFuture<?> chunk = inBackground(() -> run.steps().copyChunk(slow, 0));
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> sink.collection("c").countDocuments() > 0);
    return chunk;
  }

  private static CompletableFuture<?> inBackground(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  /**
   * Makes every insert into the sink fail, except the first. The server has only one such fail
   * point, so no other class may use it.
   */
  private void afterOneInsert(String how, Runnable work) {
    failPoint(
        "mode: {skip: 1}, data: {failCommands: ['insert'], namespace: '%s.c', %s}"
            .formatted(sink.database().name(), how));
    try {
      work.run();
    } finally {
      heal();
    }
  }

  private void heal() {
    failPoint("mode: 'off'");
  }

  private void failPoint(String settings) {
    sink.client()
        .getDatabase("admin")
        .runCommand(BsonDocument.parse("{configureFailPoint: 'failCommand', " + settings + "}"));
  }
}
