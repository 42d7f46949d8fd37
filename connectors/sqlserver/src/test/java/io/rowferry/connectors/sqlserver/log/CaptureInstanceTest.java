package io.rowferry.connectors.sqlserver.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.sql.log.ComputedColumns;
import io.rowferry.connectors.sqlserver.log.CaptureInstance.Numbered;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No server runs. */
class CaptureInstanceTest {
  private static final TableName TABLE = new TableName("SHOP", "T");
  private static final Numbered ID = new Numbered(1, "id");
  private static final Numbered NOTE = new Numbered(2, "note");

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
}
