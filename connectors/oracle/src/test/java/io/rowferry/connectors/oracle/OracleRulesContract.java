package io.rowferry.connectors.oracle;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.UserSql;
import io.rowferry.servers.Database;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests behaviour that is specific to Oracle, on a real server or on the stand-in. */
@Timeout(180)
abstract class OracleRulesContract {
  abstract TestDialect dialect();

  final Db oracle(String... statements) {
    return dialect().create(statements);
  }

  static Db postgres(String... statements) {
    return POSTGRES.create(statements);
  }

  @Test
  void eachTypeArrivesInOracleAndInPostgres() {
    Db source =
        oracle(
            "CREATE TABLE t(id int PRIMARY KEY, n NUMBER, m NUMBER(38), p NUMBER(7,2), f BINARY_FLOAT, d BINARY_DOUBLE, s VARCHAR2(9), c CHAR(3), l CLOB, r RAW(4), b BLOB, dt DATE, ts TIMESTAMP(6), tz TIMESTAMP(6) WITH TIME ZONE)",
            "INSERT INTO t VALUES (1, 1e-25, 99999999999999999999999999999999999999, 5.1, 0.5, 1e-7, 'é ', 'a', 'long', HEXTORAW('00FF'), HEXTORAW('5C00'), TO_DATE('0007-06-05 04:03:02', 'YYYY-MM-DD HH24:MI:SS'), TIMESTAMP '2024-03-10 02:30:00.000001', TIMESTAMP '2024-06-01 12:00:00.5 +05:30')",
            "INSERT INTO t(id) VALUES (2)");
    Db like = oracle();
    Db other = postgres();
    for (Db sink : List.of(like, other)) {
      assertThat(Copy.of(source, sink, "t").with("verify", true).run().verification().equal())
          .isTrue();
    }

    assertThat(like.all("t")).isEqualTo(source.all("t"));
    assertThat(other.rows("SELECT x::text FROM \"T\" x"))
        .containsExactly(
            "(1,0.0000000000000000000000001,99999999999999999999999999999999999999,5.10,0.5,1e-07,\"é \",\"a  \",long,\"\\\\x00ff\",\"\\\\x5c00\",\"0007-06-05 04:03:02\",\"2024-03-10 02:30:00.000001\",\"2024-06-01 12:00:00.5+05:30\")",
            "(2,,,,,,,,,,,,,)");
  }

  @Test
  void anEmptyTextBecomesNullOnlyWhereTheJobSaysSo() {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, s varchar(9), n varchar(9) NOT NULL)",
            "INSERT INTO t VALUES (1,'','a'),(2,'b','b')");
    Db sink = oracle();
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.failure()).contains("id=1", "column s", "NULL", "emptyAsNull=true");

    copy.with("sink.parameters", Map.of("emptyAsNull", "true")).run();
    assertThat(sink.all("t")).containsExactly("1|<null>|a", "2|b|b");
    assertThat(copy.verify().equal()).isTrue();
    assertThat(Copy.of(source, sink, "t").verify().found().counts().refused()).isOne();

    source.run("UPDATE t SET n = '' WHERE id = 2");
    assertThat(copy.failure()).contains("id=2", "column n", "not allowed");
  }

  @Test
  void aNumberThatOracleWouldRoundIsNamedByItsKey() {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, v numeric)",
            "INSERT INTO t VALUES (1, 1), (2, round(1 / 3::numeric(60,50), 50))");
    assertThat(Copy.of(source, oracle(), "t").failure()).contains("id=2", "column v", "rounded");
  }

  @Test
  void generatedNamesNeedNoQuotesAndOraclesOwnKeepTheirCase() {
    Db sink = oracle();
    Copy.of(postgres("CREATE TABLE \"Sale\" AS SELECT 1 AS \"SaleId\""), sink, "Sale")
        .with("sink.schema", sink.lowerCaseNames(sink.database().name()))
        .run();
    assertThat(sink.rows("SELECT saleid FROM sale")).containsExactly("1");

    Copy.of(sink, sink)
        .with("source.query", "SELECT saleid AS \"small\" FROM sale")
        .with("sink.table", "q")
        .run();
    assertThat(sink.rows("SELECT q.\"small\" FROM q")).containsExactly("1");
  }

  @Test
  void aTableWithNoKeyIsCutByHashesAndReadAsOfOneInstant() {
    Db source = oracle("CREATE TABLE t(v int)").fill("t", 400, "n");
    List<String> before = source.all("t");
    Db sink = oracle();
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 100);
    assertThat(copy.plan().tables().get(0).toString()).contains("hashes of ROWID");
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      source.run("DELETE FROM t WHERE v < 200", "UPDATE t SET v = -v");
      assertThat(run.complete().chunks()).isEqualTo(4);
    }

    assertThat(sink.all("t")).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      DATE         ; TO_DATE('2024-01-01', 'YYYY-MM-DD') + n
      TIMESTAMP(6) ; TIMESTAMP '2024-01-01 00:00:00.000001' + INTERVAL '1' DAY * n
      RAW(4)       ; HEXTORAW('FF' || (10 + n))
      NUMBER       ; (n - 20) * 0.025
      CHAR(9)      ; 'it''s' || n
      """)
  void aKeyOfOraclesTypesGivesEvenChunks(String type, String value) {
    Db source = oracle("CREATE TABLE t(k " + type + " PRIMARY KEY)").fill("t", 40, value);
    Db sink = oracle();
    try (ManualRun run = new ManualRun(Copy.of(source, sink, "t").with("chunkRows", 10))) {
      assertThat(run.pending())
          .map(task -> run.steps().copyChunk(run.run(), task).rows())
          .containsExactly(10L, 10L, 10L, 10L);
      run.complete();
    }

    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @ParameterizedTest
  @CsvSource({"DATE, ''", "TIMESTAMP(6) WITH TIME ZONE, ' +05:30'"})
  void aDateOrAnInstantServesAsAWatermark(String type, String zone) {
    String insert = "INSERT INTO t VALUES (%1$d, TIMESTAMP '2024-01-01 10:00:0%1$d" + zone + "')";
    Db source =
        oracle(
            "CREATE TABLE t(id int PRIMARY KEY, u " + type + ")",
            insert.formatted(1),
            insert.formatted(2));
    Db sink = oracle();
    Copy copy =
        Copy.of(source, sink, "t")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "u")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true);
    copy.run();
    source.run(insert.formatted(3));

    assertThat(copy.run().rows()).isEqualTo(2);
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aSequenceThatADefaultDrawsFromMovesPastTheKeys() {
    Db sink =
        oracle("CREATE SEQUENCE s", "CREATE TABLE t(id int DEFAULT s.NEXTVAL PRIMARY KEY, v int)");
    ReplicationResult result =
        Copy.of(postgres("CREATE TABLE t AS SELECT 41 AS id, 1 AS v"), sink, "t").run();

    assertThat(result.warnings()).isEmpty();
    assertThat(sink.run("INSERT INTO t(v) VALUES (2)").all("t")).containsExactly("41|1", "42|2");
  }

  @Test
  void ddlCommitsNothingOfItsStepAndARetryEndsTheFirstAttempt() {
    Db db = oracle("CREATE TABLE t(v int)");
    try (Store<SinkSession> store = open(db.database());
        SinkSession frozen = store.session();
        SinkSession retry = store.session()) {
      frozen.records().create();
      frozen.locks().enter("run", "step");
      frozen.get(UserSql.class).executeForUser("INSERT INTO t VALUES (1);");
      frozen.get(UserSql.class).executeForUser("-- the user's own\nCREATE TABLE made(v NUMBER);");
      retry.locks().enter("run", "step");
      retry.get(UserSql.class).executeForUser("INSERT INTO t VALUES (2)");
      retry.commit();

      assertThatThrownBy(frozen::commit)
          .isInstanceOfSatisfying(
              StoreException.class,
              lost -> assertThat(lost.kind()).isEqualTo(StoreException.Kind.TRANSIENT));
      retry.get(UserSql.class).executeForUser("INSERT INTO t VALUES (3)");
    }

    assertThat(db.all("t")).as("closing commits nothing either").containsExactly("2");
    assertThat(db.tables()).contains("made");
    assertThat(db.leftovers()).isEmpty();
  }

  static Store<SinkSession> open(Database database) {
    return Connector.of(database.url())
        .openSink(new StoreAddress(database.url(), database.user(), database.password(), Map.of()));
  }
}
