package io.rowferry.connectors.jdbc;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class DerbyContractTest implements JdbcContract {
  @Override
  public JdbcDb create() {
    return JdbcDb.derby();
  }

  /** Derby's calendar skips the ten days of the Gregorian reform. */
  @Test
  @Override
  public void datesAndMicrosecondsSurvive() {
    String table =
        "CREATE TABLE t(id int PRIMARY KEY, d date, tm time, ts timestamp, at timestamptz)";
    Db source =
        POSTGRES
            .create()
            .run(
                table,
                "INSERT INTO t VALUES (1,'0007-06-05','07:08:09.999999','2024-03-10 02:30:00.000123','1969-12-31 23:59:59.999999+05:30')");
    JdbcDb sink = create();
    Copy.of(source, sink, "t").run();
    Db back = POSTGRES.create().run(table);
    Copy.of(sink, back, "t").run();
    assertThat(back.all("t")).isEqualTo(source.all("t"));
    source.run("UPDATE t SET d = '1582-10-10'");
    assertThat(Copy.of(source, sink, "t").failure())
        .contains("id=1", "column d", "no day 1582-10-10");
  }
}
