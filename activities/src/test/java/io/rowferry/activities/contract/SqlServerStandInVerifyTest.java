package io.rowferry.activities.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.tds.Grammar;
import io.rowferry.activities.testing.Db;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;

@Tag("long")
class SqlServerStandInVerifyTest extends RepairContract {
  SqlServerStandInVerifyTest() {
    super(Db.Flavor.SQLSERVER_STAND_IN);
  }

  @AfterAll
  static void everyStatementIsTransactSql() {
    assertThat(Grammar.faultyStatements()).isEmpty();
  }

  @Override
  List<String> auditTrigger() {
    return SqlServerVerifyTest.TRIGGER;
  }
}
