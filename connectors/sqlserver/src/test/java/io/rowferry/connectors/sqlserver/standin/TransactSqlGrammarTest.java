package io.rowferry.connectors.sqlserver.standin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way of checking a statement accepts valid T-SQL and refuses a mistake. */
class TransactSqlGrammarTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "KILL 57",
        "IF EXISTS ( SELECT 1 FROM t WHERE a = 1 ) KILL 57",
        "DBCC CHECKIDENT ( N't' , RESEED , - 5 ) WITH NO_INFOMSGS",
        "DELETE FROM [n].[n] WITH ( TABLOCKX )",
        "SELECT a FROM [n] WITH ( ROWLOCK , XLOCK ) WHERE a = 1",
        "IF a = 1 SELECT b FROM t",
        "CREATE INDEX i ON t ( a ) WHERE a > 0"
      })
  void validStatementsAreAccepted(String statement) {
    assertThat(TransactSqlGrammar.parses(statement)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a FROM t LIMIT 1",
        "SELECT a FROM t `",
        "ALTER TABLE t ADD COLUMN a int",
        "SAVEPOINT s",
        "IF a = 1 SELECT FROM",
        "CREATE INDEX i ON t WHERE a > 0",
        "KILL SESSION 57",
        "KILL @p0",
        "IF EXISTS ( SELECT FROM t ) KILL 57",
        "DBCC CHECKIDENT N't' , RESEED , 5",
        "DBCC CHECKIDENT ( N't' , 5 )",
        "DBCC CHECKIDENT ( N't' , RESEED , null )",
        "DBCC CHECKIDENT ( N't' , RESEED , 5 ) NO_INFOMSGS",
        "DELETE WITH ( TABLOCKX ) FROM [n]",
        "DELETE FROM [n] WHERE a = 1 WITH ( TABLOCKX )",
        "SELECT ROWLOCK , FROM [n]"
      })
  void invalidStatementsAreRefused(String statement) {
    assertThat(TransactSqlGrammar.parses(statement)).isFalse();
  }
}
