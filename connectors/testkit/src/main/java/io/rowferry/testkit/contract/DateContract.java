package io.rowferry.testkit.contract;

import static io.rowferry.testkit.StoreFeature.EXTREME_TIMESTAMPS;
import static io.rowferry.testkit.StoreFeature.PROLEPTIC_GREGORIAN_CALENDAR;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import org.junit.jupiter.api.Test;

/** Dates and times are copied exactly, or refused with an error that names the row and column. */
public interface DateContract extends SqlStoreUnderTest {
  @FromEverySource
  @Essential
  default void microsecondsSurvive(TestDialect from) {
    Db source =
        from.create(
            "CREATE TABLE t(id int PRIMARY KEY, ts {timestamp}, tm time(6))",
            "INSERT INTO t VALUES (1,'2024-05-06 07:08:09.000123','07:08:09.999999')");
    Db sink = create();
    Copy.of(source, sink, "t").run();
    assertThat(sink.rows("SELECT CAST(ts AS {string}), CAST(tm AS {string}) FROM t"))
        .containsExactly("2024-05-06 07:08:09.000123|07:08:09.999999");
  }

  @FromEverySource
  @Essential
  default void timesThatTheLocalZoneOrCalendarLacksSurvive(TestDialect from) {
    // Daylight saving skips the first time in the tests' zone. The Gregorian reform skips the
    // second.

    Db source =
        from.create(
            "CREATE TABLE t(id int PRIMARY KEY, ts {timestamp})",
            "INSERT INTO t VALUES (1,'2024-03-10 02:30:00.000001'),(2,'1582-10-10 00:00:00.000001')");
    Db sink = create();
    if (!supports(PROLEPTIC_GREGORIAN_CALENDAR)) {
      assertThat(Copy.of(source, sink, "t").failure()).contains("id=2", "column ts", "1582");
      Copy.of(source, sink, "t").with("source.where", "id = 1").run();
      assertThat(sink.rows("SELECT CAST(ts AS {string}) FROM t"))
          .containsExactly("2024-03-10 02:30:00.000001");
      return;
    }
    Copy.of(source, sink, "t").run();
    assertThat(sink.rows("SELECT CAST(ts AS {string}) FROM t"))
        .containsExactly("1582-10-10 00:00:00.000001", "2024-03-10 02:30:00.000001");
  }

  @Test
  default void instantsArriveInUtc() {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, v timestamptz)",
            "INSERT INTO t VALUES (1,'2024-06-01 12:00:00.000001+05:30')");
    Db sink = create();
    Copy.of(source, sink, "t").run();
    assertThat(sink.rows("SELECT CAST(v AS {string}) FROM t"))
        .singleElement()
        .asString()
        .startsWith("2024-06-01 06:30:00.000001");
  }

  @Test
  default void infiniteTimestampsAreKeptOrRefused() {
    assertKeptOrRefused(
        "timestamptz", "(1,'2024-01-01 00:00+00'),(2,'-infinity'),(3,'infinity')", "-infinity");
  }

  @Test
  default void aFarDateNeverLosesItsBatch() {
    assertKeptOrRefused(
        "timestamp", "(1,'2024-01-01'),(2,'12024-01-01'),(3,'2024-01-02')", "12024-01-01");
  }

  private void assertKeptOrRefused(String type, String rows, String odd) {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, v " + type + ")", "INSERT INTO t VALUES " + rows);
    Db sink = create();
    Copy copy = Copy.of(source, sink, "t");
    if (supports(EXTREME_TIMESTAMPS)) {
      copy.run();
      assertThat(sink.all("t")).hasSize(3).isEqualTo(source.all("t"));
    } else {
      assertThat(copy.failure()).contains("id=2", "column v", odd);
      assertThat(sink.tables()).doesNotContain("t");
    }
    assertThat(sink.leftovers()).isEmpty();
  }
}
