package io.rowferry.activities.ledger;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.Attempt;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerFormatTest {
  private final Db source =
      SQLITE.create("CREATE TABLE t(id int PRIMARY KEY, v text)").fill("t", 30, "n, 'v' || n");
  private final Db sink = SQLITE.create();
  private final Copy copy = Copy.of(source, sink, "t").with("chunkRows", 10);

  @ParameterizedTest
  @ValueSource(strings = {"resume", "new run", "cleanup"})
  void fieldsThatALaterReleaseAddsAreIgnored(String next) {
    String runId = interrupt();
    sink.run(
        "UPDATE rowferry_ledger SET content = replace(content, '{\"', '{\"later\":[1],\"') WHERE content LIKE '{%'");

    if (next.equals("cleanup")) {
      try (ReplicationEngine engine = Copy.engine()) {
        engine.cleanup(copy.job().sink(), new Attempt());
      }
      assertThat(sink.tables()).containsExactly("rowferry_ledger");
    } else {
      boolean resume = next.equals("resume");
      assertThat(copy.with("resume", resume).run().runId().equals(runId)).isEqualTo(resume);
      assertThat(sink.all("t")).isEqualTo(source.all("t"));
    }
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void aNewerFormatIsRefusedByItsNumberAndLeftAlone() {
    interrupt();
    sink.run(
        "UPDATE rowferry_ledger SET content = replace(content, '\"version\":2', '\"version\":3')");
    List<String> before = sink.all("rowferry_ledger");

    assertThat(copy.failure()).contains("newer Rowferry", "format 3");
    assertThat(sink.all("rowferry_ledger")).isEqualTo(before);
  }

  /** Ledgers store these by name. To rename one, make its stored type read the old name too. */
  @Test
  void theNamesThatLedgersHoldStillExist() {
    assertThat(names(Kind.values()))
        .contains(
            "BOOLEAN INTEGER DECIMAL FLOAT TEXT BINARY BITS DATE TIME TIMESTAMP INSTANT UUID JSON OTHER"
                .split(" "));
    assertThat(names(Trait.values()))
        .contains(
            ("LOOSE UNSIGNED NAN INFINITY ONE_ZERO NUL NO_EMPTY EMPTY_AS_NULL LENGTH_IN_BYTES PADDED LABEL_SET"
                    + " NUMERIC_AFFINITY DOUBLE_BACKED YEAR FAR_DATES ZERO_DATES DURATION NORMALIZED ROUNDS COERCES UNTYPED")
                .split(" "));
    assertThat(names(Table.Storage.values()))
        .contains("ORDINARY", "UNLOGGED", "NO_TRANSACTIONS", "VIEW");
    assertThat(names(TablePlan.Target.values()))
        .contains("SINK_TABLE", "OWN_STAGING", "USER_STAGING", "KEPT_STAGING", "TWIN");
    assertThat(names(SchemaObject.Type.values()))
        .contains("PRIMARY_KEY", "INDEX", "CONSTRAINT", "DEFAULT", "TRIGGER", "FOREIGN_KEY");
    assertThat(names(Ledger.Stage.values())).contains("PREPARED", "PUBLISHED", "BUILT", "LINKED");
  }

  private static List<String> names(Enum<?>[] constants) {
    return Stream.of(constants).map(Enum::name).toList();
  }

  private String interrupt() {
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
      return run.run().id();
    }
  }
}
