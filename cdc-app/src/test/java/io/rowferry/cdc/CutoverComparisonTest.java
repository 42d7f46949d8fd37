package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.verify.live.CutoverComparison;
import io.rowferry.workflows.verify.Counts;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** After one whole comparison, a recheck reads only what has changed, and misses none of that. */
@OnTransports(DIRECT)
class CutoverComparisonTest {
  /** A key's type, and a value of it. */
  private static final Map<SourceServer, List<List<String>>> KEYS =
      Map.of(
          SourceServer.POSTGRES,
          List.of(
              List.of("bigint", "9007199254740993"),
              List.of("varchar(20)", "'it''s \\ ? \u00e9'"),
              List.of("char(5)", "'ab'"),
              List.of("uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"),
              List.of("numeric(8,2)", "-5.10"),
              List.of("timestamptz", "'2024-05-06 07:08:09.000123+02'"),
              List.of("date", "'2024-05-06'"),
              List.of("boolean", "true")),
          SourceServer.MYSQL,
          List.of(
              List.of("bigint unsigned", "18446744073709551615"),
              List.of("varchar(20) CHARSET latin1", "'it''s \\\\ ? \u00e9'"),
              List.of("binary(4)", "x'00ff'"),
              List.of("decimal(8,2)", "-5.10"),
              List.of("timestamp(6)", "'2024-05-06 07:08:09.000123'"),
              List.of("enum('b', 'a')", "'a'"),
              List.of("year", "2024"),
              List.of("bit(3)", "5")));

  @Test
  @Tag("long")
  void aRecheckFindsAChangedRowByAKeyOfAnyPostgresType() throws Exception {
    aRecheckFindsAChangedRowByAKeyOfAnyType(SourceServer.POSTGRES, SourceServer.MYSQL);
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, POSTGRES"})
  void aRecheckFindsAChangedRowByAKeyOfAnyType(SourceServer source, SourceServer replica)
      throws Exception {
    List<List<String>> keys = KEYS.get(source);
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      for (int i = 0; i < keys.size(); i++) {
        rig.source.execute(
            "CREATE TABLE t"
                + i
                + "(k "
                + keys.get(i).get(0)
                + " NOT NULL, n int, v int, PRIMARY KEY (k, n))",
            "INSERT INTO t%d VALUES (%s, 1, 0), (%2$s, 2, 0)".formatted(i, keys.get(i).get(1)));
      }
      rig.start();
      CutoverComparison comparison = new CutoverComparison(rig.context());
      assertEqual(comparison.compareAll(), 2L * keys.size());

      for (int i = 0; i < keys.size(); i++) {
        rig.source.execute("UPDATE t" + i + " SET v = 1 WHERE n = 1");
      }
      rig.catchUp();
      for (int i = 0; i < keys.size(); i++) {
        rig.replica.execute("UPDATE t" + i + " SET v = 7 WHERE n = 1");
      }
      assertThat(comparison.recheck().found().counts()).isEqualTo(new Counts(0, 0, keys.size(), 0));
      assertThat(comparison.recheckAtRest().found().counts())
          .isEqualTo(new Counts(0, 0, keys.size(), 0));

      for (int i = 0; i < keys.size(); i++) {
        rig.replica.execute("UPDATE t" + i + " SET v = 1 WHERE n = 1");
      }
      // MySQL's BIT is not looked up, so that table is compared whole.
      assertEqual(comparison.recheckAtRest(), keys.size() + (source == SourceServer.MYSQL ? 1 : 0));
    }
  }

  @Test
  void changesWithoutKeysHaveTheirTablesComparedWhole() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      TransferWriter.createTables(rig.source);
      rig.part("replica").put("concurrency", 2);
      rig.part("schemaChanges").put("apply", true).put("policy", "none");
      rig.start();
      CutoverComparison comparison = new CutoverComparison(rig.context());
      assertThatThrownBy(comparison::recheckAtRest).hasMessageContaining("No whole comparison");
      assertEqual(comparison.compareAll(), 2003);

      rig.source.execute(
          "UPDATE accounts SET id = 3000 WHERE id = 5", "DELETE FROM accounts WHERE id = 6");
      rig.catchUp();
      rig.stop();
      rig.replica.execute("INSERT INTO accounts VALUES (5, 0, 'old'), (6, 0, 'old')");
      rig.start();
      assertThat(comparison.recheckAtRest().found().counts()).isEqualTo(new Counts(0, 2, 0, 0));
      rig.replica.execute("DELETE FROM accounts WHERE id IN (5, 6)");
      assertThat(comparison.recheck().equal()).isTrue();
      assertEqual(comparison.recheckAtRest(), 0);

      rig.source.execute("INSERT INTO transfers VALUES (1, 1)");
      assertEqual(comparison.recheckAtRest(), 4);

      rig.source.execute(
          "ALTER TABLE accounts ADD more int DEFAULT 7",
          "UPDATE accounts SET more = 8 WHERE id = 1");
      assertEqual(comparison.recheckAtRest(), 1999);

      rig.stop();
      rig.commands().forgetTables(List.of("accounts"));
      rig.start();
      assertEqual(comparison.recheckAtRest(), 1999);

      rig.source.execute("TRUNCATE accounts");
      rig.catchUp();
      rig.replica.execute("INSERT INTO accounts VALUES (77, 0, 'left', 0)");
      assertThat(comparison.recheckAtRest().found().counts()).isEqualTo(new Counts(0, 1, 0, 0));

      comparison.finish();
      assertThat(
              rig.replicated(
                  "SELECT kind FROM rowferry_ledger WHERE scope LIKE 'changed %' OR kind = 'request'"))
          .isEmpty();
    }
  }

  private static void assertEqual(CutoverComparison.Result result, long rowsRead) {
    assertThat(result.equal()).as(result.toString()).isTrue();
    assertThat(result.rechecked()).isEqualTo(rowsRead);
  }
}
