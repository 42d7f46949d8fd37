package io.rowferry.connectors.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.contract.SqlStoreUnderTest;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL Server's locks, errors and URLs. */
interface SqlServerSessionContract extends SqlStoreUnderTest {
  LedgerStorage.Key KEY = new LedgerStorage.Key("run", "chunk", "1");

  static StoreAddress address(Db db) {
    return new StoreAddress(
        db.database().url(), db.database().user(), db.database().password(), Map.of());
  }

  private void withFrozenAttempt(BiConsumer<SinkSession, SinkSession> test) {
    Db db = create();
    try (Store<SinkSession> store = Connector.of(db.database().url()).openSink(address(db));
        SinkSession frozen = store.session();
        SinkSession bystander = store.session();
        SinkSession next = store.session()) {
      frozen.records().create();
      frozen.records().put(KEY, "old");
      frozen.commit();
      bystander.locks().enter("another run", "chunk 1");
      frozen.locks().enter("run", "chunk 1");
      frozen.records().put(KEY, "frozen");

      test.accept(frozen, next);

      assertThat(next.records().get(KEY, LedgerStorage.Lock.EXCLUSIVE)).contains("old");
      assertThatThrownBy(frozen::commit)
          .isInstanceOfSatisfying(
              StoreException.class,
              e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.TRANSIENT));
      bystander.commit();
    }
  }

  @Test
  default void aRetryEndsTheAttemptThatIsFrozenInItsStep() {
    withFrozenAttempt((frozen, next) -> next.locks().enter("run", "chunk 1"));
  }

  @Test
  default void windingARunUpEndsItsSessions() {
    withFrozenAttempt((frozen, next) -> next.locks().evict("run"));
  }

  @Test
  default void aReaderEndsAnAttemptThatIsFrozenInTheLedger() {
    withFrozenAttempt((frozen, next) -> {});
  }

  @Test
  default void anErrorLateInTheUsersBatchIsSeen() {
    Db sink = create("CREATE TABLE t(id int PRIMARY KEY)");
    Copy copy = Copy.of(postgres("CREATE TABLE t AS SELECT 1 AS id"), sink, "t");
    assertThat(
            copy.with(
                    "sink.afterSql",
                    List.of("INSERT INTO t VALUES (2); SELECT * FROM t; INSERT INTO t VALUES (1)"))
                .failure())
        .contains("duplicate key");
    assertThat(sink.all("t")).containsExactly("1");
  }

  @Test
  default void thePlanSaysThatWritersWaitUnlessTheDatabaseAllowsSnapshotIsolation() {
    Db source = create("CREATE TABLE t(id int PRIMARY KEY)").fill("t", 9, "n");
    source.run("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION OFF");
    Db sink = create();
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 2);
    assertThat(copy.run().warnings())
        .anyMatch(warning -> warning.contains("ALLOW_SNAPSHOT_ISOLATION"));
    source.run("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON");

    ReplicationResult result = copy.run();

    assertThat(result.oneSnapshot()).isTrue();
    assertThat(result.warnings())
        .noneMatch(warning -> warning.contains("ALLOW_SNAPSHOT_ISOLATION"));
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {";password=not@the/one", "; Password = {not;the}}one}", ";PASSWORD={not;the"})
  default void aPasswordInTheUrlIsNeverShown(String password) {
    Db sink = create();
    String url = sink.database().url() + ";user=" + sink.database().user() + password;
    assertThat(Copy.to(postgres("CREATE TABLE t(id int)"), url, "t").failure())
        .contains(sink.database().name())
        .doesNotContain("not@", "not;", "the/", "the}", ";the");
  }
}
