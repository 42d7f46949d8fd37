package io.rowferry.connectors.oracle;

import static io.rowferry.connectors.oracle.OracleTestDialect.ORACLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.NeedsServer;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.TypeTable;
import java.util.List;
import org.junit.jupiter.api.Test;

@NeedsServer(OracleTestDialect.VARIABLE)
class OracleRulesTest extends OracleRulesContract {
  @Override
  TestDialect dialect() {
    return ORACLE;
  }

  @Test
  void theTypesThatTheStandInLacksArriveInEveryWayOfWriting() {
    TypeTable table =
        TypeTable.of(
            """
            NUMBER(5,-2); 1234500
            FLOAT(10); 1.234
            BINARY_DOUBLE; BINARY_DOUBLE_NAN; -BINARY_DOUBLE_INFINITY
            NVARCHAR2(9); UNISTR('\\4E2D\\D83D\\DE00')
            NCLOB; UNISTR('\\4E2D'); EMPTY_CLOB()
            DATE; TO_DATE('-0044-03-15', 'SYYYY-MM-DD')
            TIMESTAMP(9) WITH TIME ZONE; TIMESTAMP '2024-10-27 02:30:00.123456789 Europe/Paris'
            TIMESTAMP(6) WITH LOCAL TIME ZONE; TIMESTAMP '2024-06-01 12:00:00.000001 +05:30'
            INTERVAL DAY(3) TO SECOND(6); INTERVAL '-100 02:03:04.000005' DAY(3) TO SECOND
            INTERVAL YEAR TO MONTH; INTERVAL '1-2' YEAR TO MONTH
            XMLTYPE; XMLTYPE('<a b="c"/>')
            JSON; JSON('{"a":{"$oracleDate":"2024-05-06T00:00:00"}}' EXTENDED)
            BOOLEAN; TRUE; FALSE
            """);
    Db source = table.fill(oracle());
    for (String mode : List.of("complete", "incremental")) {
      Db sink = oracle();
      Copy.of(source, sink, "t").with("mode", mode).runVerified();
      assertThat(table.read(sink, OracleRulesTest::shown))
          .isEqualTo(table.read(source, OracleRulesTest::shown));
    }
  }

  private static String shown(String type) {
    return switch (type) {
      case "XMLTYPE" -> "XMLSERIALIZE(CONTENT %s AS VARCHAR2(99))";
      case "JSON" -> "JSON_SERIALIZE(%s EXTENDED)";
      case "DATE" -> "TO_CHAR(%s, 'SYYYY-MM-DD')";
      case "NCLOB" -> "NVL2(%s, '[' || TO_CHAR(%s) || ']', NULL)";
      default -> "TO_CHAR(%s)";
    };
  }
}
