package io.rowferry.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Sessions of one process that write at the same time. */
@Timeout(120)
class DuckDbLoadersTest {
  private static final TableName TABLE = new TableName("main", "t");
  private static final LedgerStorage.Key LEASE = new LedgerStorage.Key("run", "kind", "lease");
  private static final LedgerStorage.Key CHUNK = new LedgerStorage.Key("run", "kind", "chunk");

  private final Db db = DuckDbTestDialect.DUCKDB.create("CREATE TABLE t(n int)");

  private Store<SinkSession> open() {
    return new DuckDbConnector()
        .openSink(new StoreAddress(db.database().url(), null, null, Map.of()));
  }

  private static void load(SinkSession session, String value) {
    RowBatch batch = new RowBatch(1, 1);
    batch.addText(value);
    session.load(TABLE, session.catalog().describe(TABLE).columns(), RowStream.of(batch));
  }

  @Test
  void aLoaderSeesTheLedgerRecordsThatOthersCommitMeanwhile() {
    try (Store<SinkSession> store = open();
        SinkSession first = store.session();
        SinkSession second = store.session()) {
      first.records().create();
      first.records().put(LEASE, "old");
      first.commit();

      first.locks().enter("run", "one");
      load(first, "1");
      second.locks().enter("run", "two");
      load(second, "2");
      second.records().put(LEASE, "new");
      second.commit();

      assertThat(first.records().get(LEASE, LedgerStorage.Lock.SHARED)).contains("new");
      first.records().insert(Map.of(CHUNK, "own"));
      assertThat(first.records().list("run", "kind"))
          .isEqualTo(Map.of("lease", "new", "chunk", "own"));
      assertThat(
              first
                  .records()
                  .getAll("run", "kind", List.of("lease", "chunk"), LedgerStorage.Lock.NONE))
          .isEqualTo(Map.of("lease", "new", "chunk", "own"));
      first.commit();
    }
    assertThat(db.all("t")).containsExactly("1", "2");
  }

  @Test
  void aSecondAttemptEndsTheFirst() {
    try (Store<SinkSession> store = open();
        SinkSession first = store.session();
        SinkSession second = store.session()) {
      first.locks().enter("run", "one");
      load(first, "1");
      CompletableFuture<?> retry =
          CompletableFuture.runAsync(
              () -> {
                second.locks().enter("run", "one");
                load(second, "2");
                second.commit();
              },
              work -> new Thread(work).start());
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInSameThread()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> first.catalog().entries())
                      .hasMessageContaining("cancelled"));
      assertThatThrownBy(first::commit).hasMessageContaining("cancelled");
      retry.join();
    }
    assertThat(db.all("t")).containsExactly("2");
  }

  @Test
  void chunksThatOverlapLoseNoRow() {
    Db source =
        DuckDbTestDialect.DUCKDB.create("CREATE TABLE t(n int PRIMARY KEY)").fill("t", 30_000, "n");
    Copy.of(source, db, "t").with("jobs", 2).with("chunkRows", 2000).run();
    assertThat(db.rows("SELECT count(*), count(DISTINCT n), max(n) FROM t"))
        .containsExactly("30000|30000|30000");
  }
}
