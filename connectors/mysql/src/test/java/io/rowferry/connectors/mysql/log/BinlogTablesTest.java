package io.rowferry.connectors.mysql.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which statements change rows that the log does not show. No server runs. */
class BinlogTablesTest {
  private static final TableName TABLE = new TableName("shop", "t");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "ALTER TABLE t MODIFY id bigint NOT NULL | false |",
        "ALTER TABLE t MODIFY n bigint | false |",
        "ALTER TABLE t MODIFY s varchar(20) | false |",
        "ALTER TABLE t CHANGE s z text | false |",
        "ALTER TABLE t MODIFY d decimal(12,2) | false |",
        "ALTER TABLE t MODIFY e enum('a','b','c') | false |",
        "ALTER TABLE t ADD x int DEFAULT NULL | false |",
        "ALTER TABLE t ADD x int NOT NULL DEFAULT -1 | true |",
        "ALTER TABLE t ADD x datetime DEFAULT now() | true | ALTER TABLE t ADD COLUMN x",
        "ALTER TABLE t ADD x double DEFAULT (rand()) | true | ALTER TABLE t ADD COLUMN x",
        "ALTER TABLE t MODIFY n int | true | ALTER TABLE t ALTER COLUMN n",
        "ALTER TABLE t MODIFY s varchar(3) | true | ALTER TABLE t ALTER COLUMN s",
        "ALTER TABLE t MODIFY s varchar(9) NOT NULL | true | ALTER TABLE t ALTER COLUMN s",
        "ALTER TABLE t MODIFY d decimal(10,0) | true | ALTER TABLE t ALTER COLUMN d",
        "ALTER TABLE t MODIFY e enum('b','a') | true | ALTER TABLE t ALTER COLUMN e",
        "ALTER TABLE t DROP s, ADD s varchar(9) | true | ALTER TABLE t ALTER COLUMN s",
        "ALTER TABLE t CONVERT TO CHARACTER SET latin1 | true | ALTER TABLE t CONVERT TO",
        "ALTER TABLE t DISCARD TABLESPACE | true | ALTER TABLE t DISCARD TABLESPACE",
        "ALTER IGNORE TABLE t ADD UNIQUE (s) | true | ALTER IGNORE TABLE t",
        "CREATE OR REPLACE TABLE t (id int) | true | DROP TABLE t"
      })
  void aStatementThatRewritesRowsIsReported(String sql, boolean rewrites, String unlogged) {
    List<LogEvent> events = tables().apply(sql, "shop", table -> Optional.empty());
    assertThat(events)
        .filteredOn(LogEvent.UnloggedChange.class::isInstance)
        .map(event -> String.join(" ", ((LogEvent.UnloggedChange) event).statement()))
        .isEqualTo(Stream.ofNullable(unlogged).toList());
    assertThat(events)
        .filteredOn(LogEvent.Entry.class::isInstance)
        .map(event -> ((LogEntry.Altered) ((LogEvent.Entry) event).entry()).rewrites())
        .containsExactly(rewrites);
  }

  @Test
  void aTableFromAnotherDatabaseIsRefusedSinceItsColumnsAreUnknown() {
    assertThatThrownBy(
            () ->
                tables()
                    .apply(
                        "RENAME TABLE t TO old, other.t TO t", "shop", table -> Optional.empty()))
        .hasMessageContaining("does not show the columns of shop.t");
  }

  private static BinlogTables tables() {
    TableDefinitions definitions = new TableDefinitions(List.of("shop"), false);
    definitions.apply(
        "CREATE TABLE t (id int, n int unsigned, s varchar(9), d decimal(10,2), e enum('a','b'), PRIMARY KEY (id))",
        "shop");
    return new BinlogTables(definitions, List.of(TABLE), false);
  }
}
