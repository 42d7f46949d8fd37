package io.rowferry.connectors.oracle.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What keeps an Oracle log whole. No server runs. */
class OracleLogTest {
  private static final TableName TABLE = new TableName("SHOP", "T");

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

  private static List<String> problems(Consumer<CheckFindings> check) {
    CheckFindings findings = new CheckFindings();
    check.accept(findings);
    return findings.problems().stream().map(CheckFindings.Finding::problem).toList();
  }
}
