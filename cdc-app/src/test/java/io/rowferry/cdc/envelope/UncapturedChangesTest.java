package io.rowferry.cdc.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.config.Configuration;
import io.debezium.connector.oracle.OracleConnectorConfig;
import io.debezium.connector.sqlserver.SqlServerConnectorConfig;
import io.debezium.relational.Tables;
import io.rowferry.cdc.envelope.CaptureInstance.Numbered;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings and decisions that keep Oracle's and SQL Server's logs whole. No server runs. */
class UncapturedChangesTest {
  private static final TableName TABLE = new TableName("SHOP", "T");
  private static final Numbered ID = new Numbered(1, "id");
  private static final Numbered NOTE = new Numbered(2, "note");

  @Test
  void oracleIsMinedFromTheStartOfTheTransactionsThatAreOpen() {
    Map<String, String> settings =
        OracleLog.settings(
            new StoreAddress("jdbc:oracle:thin:@db/shop", "app", "x", Map.of()), "SHOP");

    assertThat(
            new OracleConnectorConfig(config(settings))
                .getLogMiningTransactionSnapshotBoundaryMode())
        .isEqualTo(OracleConnectorConfig.TransactionSnapshotBoundaryMode.ALL);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "30 | 30 | TIMESTAMP(6) WITH TIME ZONE |",
        "1 | 1 | NVARCHAR2(10) |",
        "31 | 1 | NUMBER | more than 30 characters",
        "1 | 31 | NUMBER(10,2) | more than 30 characters",
        "1 | 1 | XMLTYPE | its column C is XMLTYPE",
        "1 | 1 | LONG RAW | its column C is LONG RAW",
        "1 | 1 | DATE_RANGE | its column C is DATE_RANGE"
      })
  void anOracleTableThatWouldBeIgnoredIsRefused(int table, int column, String type, String cause) {
    Table described =
        Table.of(
            new TableName("SHOP", "T".repeat(table)),
            Table.Storage.ORDINARY,
            List.of(Column.of("C".repeat(column), type, ValueType.of(Kind.OTHER), true)));

    List<String> problems = problems(findings -> OracleTableChecks.check(described, findings));

    if (cause == null) {
      assertThat(problems).isEmpty();
    } else {
      assertThat(problems).singleElement().asString().contains(cause);
    }
  }

  @Test
  void oraclesPartitionStatementsMoveRowsAndARenameIsARename() {
    String exchange = "alter table p exchange partition a with table shop.t";
    assertThat(
            List.of(
                "ALTER TABLE t TRUNCATE PARTITION a",
                "alter table t drop\nsubpartition a",
                exchange))
        .allMatch(OracleStatements::movesRows);
    assertThat(List.of("ALTER TABLE t ADD PARTITION a VALUES (1)", "ALTER TABLE t DROP COLUMN a"))
        .noneMatch(OracleStatements::movesRows);
    assertThat(OracleStatements.exchangesWith(exchange, TABLE)).isTrue();
    assertThat(OracleStatements.exchangesWith(exchange, new TableName("SHOP", "P"))).isFalse();
    assertThat(OracleStatements.renamed("alter table t rename column note to \"Remark\";"))
        .isEqualTo(Map.of("NOTE", "Remark"));
  }

  @Test
  void aCaptureInstanceMustHaveTheTablesColumnsButTheComputedOnes() {
    Set<Numbered> both = Set.of(ID, NOTE);
    assertThat(problems(new CaptureInstance(both, both, Set.of(), false, false))).isEmpty();
    assertThat(problems(new CaptureInstance(Set.of(ID), both, Set.of(NOTE), false, false)))
        .isEmpty();
    assertThat(problems(new CaptureInstance(Set.of(ID), both, Set.of(), false, false)))
        .containsExactly("lacks column note.");
    assertThat(
            problems(
                new CaptureInstance(
                    both, Set.of(ID, new Numbered(3, "note")), Set.of(), false, false)))
        .containsExactly("lacks column note.", "gives NULL for the dropped column note.");
    assertThat(problems(new CaptureInstance(both, both, Set.of(), true, true)))
        .containsExactly(
            "is older than a column's type.",
            "lets partitions be switched, and misses their rows.");
  }

  @Test
  void aComputedColumnIsLeftOutOfTheEnvelopes() {
    Tables.ColumnNameFilter filter =
        new SqlServerConnectorConfig(
                config(ComputedColumns.excluding(Map.of(TABLE, List.of("net total")))))
            .getColumnFilter();

    assertThat(filter.matches("shop", "SHOP", "T", "net total")).isFalse();
    assertThat(filter.matches("shop", "SHOP", "T", "net")).isTrue();
    assertThat(filter.matches("shop", "SHOP", "U", "net total")).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"true,true,AS (1),0", "true,true,,1", "true,false,AS (1),1", "false,false,AS (1),0"})
  void aComputedColumnIsRefusedForAReplicaThatCannotComputeIt(
      boolean replicated, boolean sameEngine, String definition, int problems) {
    Table table =
        Table.of(
            TABLE,
            Table.Storage.ORDINARY,
            List.of(
                new Column(
                    "c", "int", ValueType.of(Kind.INTEGER), true, true, null, definition, false)));

    assertThat(
            problems(
                findings ->
                    ComputedColumns.check(table, List.of("c"), replicated, sameEngine, findings)))
        .hasSize(problems);
  }

  private static List<String> problems(CaptureInstance instance) {
    return problems(findings -> instance.check(TABLE, "", findings)).stream()
        .map(problem -> problem.replace("The newest capture instance of SHOP.T ", ""))
        .toList();
  }

  private static List<String> problems(Consumer<CheckFindings> check) {
    CheckFindings findings = new CheckFindings();
    check.accept(findings);
    return findings.problems().stream().map(CheckFindings.Finding::problem).toList();
  }

  private static Configuration config(Map<String, String> settings) {
    return Configuration.from(settings)
        .edit()
        .with("database.names", "shop")
        .with("topic.prefix", "p")
        .build();
  }
}
