package io.rowferry.testkit.contract;

import static io.rowferry.testkit.StoreFeature.DECIMAL_SCALE;
import static io.rowferry.testkit.StoreFeature.TRIGGER_SUPPRESSION;
import static io.rowferry.testkit.StoreFeature.UNBOUNDED_DECIMALS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Texts, bytes and numbers arrive as they were. */
public interface ValueContract extends SqlStoreUnderTest {
  @FromEverySource
  @Essential
  default void emptyStringsStayApartFromNull(TestDialect from) {
    Db source =
        from.create(
            "CREATE TABLE t(id int PRIMARY KEY, a text NOT NULL, b text)",
            "INSERT INTO t VALUES (1,'',NULL),(2,'x','')");
    Db sink = create();
    Copy.of(source, sink, "t").run();
    assertThat(sink.all("t")).containsExactly("1||<null>", "2|x|");
    assertThat(sink.leftovers()).isEmpty();
  }

  @FromEverySource
  default void nullNumbersStayApartFromZero(TestDialect from) {
    String table = "CREATE TABLE t(id int PRIMARY KEY, n int NULL)";
    Db source = from.create(table, "INSERT INTO t VALUES (1,NULL),(2,0)");
    Db sink = create(table);
    Copy.of(source, sink, "t").run();
    assertThat(sink.all("t")).containsExactly("1|<null>", "2|0");
  }

  @Test
  default void theWordNullIsNotNull() {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, s text, j jsonb)",
            "INSERT INTO t VALUES (1,'null','null'),(2,'\\N',NULL),(3,NULL,'\"null\"'),(4,'NULL','[]')");
    Db sink = create();
    Copy.of(source, sink, "t").run();
    assertThat(sink.all("t"))
        .containsExactly("1|null|null", "2|\\N|<null>", "3|<null>|\"null\"", "4|NULL|[]");
  }

  @Test
  @Essential
  default void floatsAndDecimalsKeepEveryDigit() {
    String table = "CREATE TABLE t(id int PRIMARY KEY, f float8, n numeric, d numeric(30,12))";
    Db source =
        postgres(
            table,
            "INSERT INTO t VALUES (1,0.30000000000000004,1e-25,123456789012345678.123456789012),(2,1.7976931348623157e308,5.10,0)");
    // Without unbounded decimals, 5.10 keeps its value but takes the column's scale.
    String values =
        "SELECT id, f, " + (supports(UNBOUNDED_DECIMALS) ? "n" : "trim_scale(n)") + ", d FROM t";
    assertThat(thereAndBack(source, table).rows(values)).isEqualTo(source.rows(values));
    Db sink = create();
    Copy.of(source, sink, "t").run();
    assertThat(
            sink.rows(
                supports(DECIMAL_SCALE) ? "SELECT CAST(d AS {string}) FROM t" : "SELECT d FROM t"))
        .containsExactly(
            supports(DECIMAL_SCALE) ? "0.000000000000" : "0", "123456789012345678.123456789012");
  }

  @Test
  default void trueArrivesAsTrue() {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, b boolean)",
            "INSERT INTO t VALUES (1,true),(2,false),(3,NULL)");
    for (Db sink :
        List.of(
            create(),
            create("CREATE TABLE t(id int PRIMARY KEY, b boolean)"),
            create("CREATE TABLE t(id int PRIMARY KEY, b smallint)"))) {
      Copy.of(source, sink, "t").run();
      assertThat(
              sink.rows(
                  "SELECT id, CASE WHEN b = '1' THEN 'yes' WHEN b = '0' THEN 'no' END FROM t"))
          .containsExactly("1|yes", "2|no", "3|<null>");
    }
  }

  @FromEverySource
  default void aDefaultNeverReplacesNull(TestDialect from) {
    Db source =
        from.create(
            "CREATE TABLE t(id int PRIMARY KEY, s varchar(9), ts {timestamp})",
            "INSERT INTO t VALUES (1,NULL,NULL)");
    for (Mode mode : Mode.values()) {
      Db sink =
          create(
              "CREATE TABLE t(id int PRIMARY KEY, s varchar(9) DEFAULT 'dflt', ts {timestamp} DEFAULT '2020-01-01 00:00:00')");
      Copy.of(source, sink, "t").with("mode", mode).run();
      assertThat(sink.all("t")).as("%s", mode).containsExactly("1|<null>|<null>");
    }
  }

  @Test
  default void triggersAreSuppressedOrWarnedOf() {
    assumeTrue(dialect().hasTriggers());
    String table = "CREATE TABLE t(id int PRIMARY KEY, s varchar(9))";
    Db source = create(table, "INSERT INTO t VALUES (1,'a')");
    for (Mode mode : List.of(Mode.COMPLETE, Mode.INCREMENTAL)) {
      Db sink = create(table, "CREATE TABLE log(id int)").logInserts("t", "log");
      ReplicationResult result = Copy.of(source, sink, "t").with("mode", mode).run();
      if (!supports(TRIGGER_SUPPRESSION)) {
        assertThat(result.warnings()).anyMatch(warning -> warning.contains("cannot be suppressed"));
      } else {
        assertThat(result.warnings()).isEmpty();
        assertThat(sink.all("log")).isEmpty();
      }
      sink.run("INSERT INTO t VALUES (7,'b')");
      assertThat(sink.all("log")).contains("7");
      assertThat(sink.all("t")).containsExactly("1|a", "7|b");
    }
  }
}
