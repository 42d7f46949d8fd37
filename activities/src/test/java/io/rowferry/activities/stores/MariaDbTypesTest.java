package io.rowferry.activities.stores;

import static io.rowferry.activities.stores.MySqlTypesTest.read;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.testing.Copy;
import io.rowferry.activities.testing.Db;
import io.rowferry.servers.Database;
import io.rowferry.servers.MariadbServer;
import io.rowferry.servers.TestServers;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("long")
class MariaDbTypesTest {
  private static final String SHARED = MySqlTypesTest.PORTABLE.replaceFirst("vector.*\n", "");
  private static final String ONLY_HERE =
      """
      uuid; '00000000-0000-0000-0000-000000000000'; '123e4567-e89b-12d3-a456-426614174000'
      inet6; '2001:db8::1'; '::ffff:1.2.3.4'
      inet4; '255.255.255.255'
      varchar(200) COMPRESSED; REPEAT('a', 200)
      json; '{"b":  1.50, "b": 12345678901234567890.123456789}'
      """;

  private static void reaches(Db source, TypeTable table, Db sink) {
    for (String mode : List.of("complete", "complete-atomic", "incremental")) {
      Copy.of(source, sink, "t").with("mode", mode).runVerified();
      assertThat(read(table, sink)).as(mode).containsExactlyElementsOf(read(table, source));
    }
  }

  @Test
  void everyTypeReachesMariaDbAtItsExtremesWithOrWithoutLocalInfile() {
    TypeTable table = TypeTable.of(SHARED, MySqlTypesTest.OWN, ONLY_HERE);
    Db source = table.fill(Db.Flavor.MARIADB.create());
    reaches(source, table, Db.Flavor.MARIADB.create());
    try (MariadbServer server =
        TestServers.orSkip(() -> MariadbServer.start("local-infile=OFF", "sql-mode="))) {
      reaches(source, table, new Db(Db.Flavor.MARIADB, server.createDatabase()));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "SQLITE"})
  void everyTypeComesBackFromAnotherStore(Db.Flavor other) {
    TypeTable table = TypeTable.of(SHARED, ONLY_HERE);
    Db source = table.fill(Db.Flavor.MARIADB.create());
    Db there = other.create();
    Db back = Db.Flavor.MARIADB.create().run(table.definition());

    Copy.of(source, there, "t").run();
    Copy.of(there, back, "t").run();

    assertThat(read(table, back)).containsExactlyElementsOf(read(table, source));
  }

  @ParameterizedTest
  @CsvSource({"MARIADB, jdbc:mysql:", "MYSQL, jdbc:mariadb:"})
  void eitherUrlReachesEitherServer(Db.Flavor flavor, String scheme) {
    TypeTable table = TypeTable.of(SHARED);
    Db source = table.fill(flavor.create());
    Db sink = flavor.create();

    Copy.of(under(scheme, source), under(scheme, sink), "t").run();

    assertThat(read(table, sink)).containsExactlyElementsOf(read(table, source));
  }

  private static Db under(String scheme, Db db) {
    Database old = db.database();
    return new Db(
        db.flavor(),
        new Database(
            old.name(),
            old.url().replaceFirst("jdbc:\\w+:", scheme) + "?allowPublicKeyRetrieval=true",
            old.user(),
            old.password()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      text; enum('lo','hi'); 'LO'
      text; text CHARACTER SET latin1; '中'
      text; tinytext; repeat('é', 128)
      text; tinytext; 'a' || repeat(' ', 300)
      text; json; '{'
      text; inet6; 'nowhere'
      text; uuid; 'none'
      bytea; binary(3); 'ab'
      timestamptz; timestamp NULL; '2140-01-01 00:00+00'
      timestamp; datetime; '2024-01-01 00:00:00.5'
      int; year; 70
      float8; double(5,2); 1.005
      float8; double; '-0'
      """)
  void aValueThatMariaDbWouldChangeIsNamed(String from, String to, String value) {
    Db source =
        Db.Flavor.POSTGRES
            .create()
            .run(
                "CREATE TABLE t(id int PRIMARY KEY, v " + from + ")",
                "INSERT INTO t VALUES (1, NULL), (7, " + value + ")");
    Db sink = Db.Flavor.MARIADB.create().run("CREATE TABLE t(id int PRIMARY KEY, v " + to + ")");

    assertThat(Copy.of(source, sink, "t").failure()).contains("id=7", "column v");
  }

  @Test
  void uuidKeysChunkInTheServersOwnOrder() {
    Db source =
        Db.Flavor.MARIADB
            .create()
            .run("CREATE TABLE t(id uuid PRIMARY KEY)")
            .fill("t", 200, "insert(insert(md5(n), 13, 1, 1 + n % 4), 17, 1, '8')");
    Db sink = Db.Flavor.POSTGRES.create().run("CREATE TABLE t(id uuid)");
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 20);

    assertThat(copy.plan().tables().get(0).chunks()).isEqualTo(10);
    copy.run();
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aVersionedTableGivesItsPresentRowsAndASequenceIsNoTable() {
    String[] tables = {
      "CREATE TABLE a(id int PRIMARY KEY, v int, hidden int INVISIBLE DEFAULT 5) WITH SYSTEM VERSIONING",
      "CREATE TABLE b(id int PRIMARY KEY, v int, s timestamp(6) AS ROW START, e timestamp(6) AS ROW END, PERIOD FOR SYSTEM_TIME(s, e)) WITH SYSTEM VERSIONING"
    };
    Db source =
        Db.Flavor.MARIADB
            .create()
            .run(tables)
            .run(
                "CREATE SEQUENCE s",
                "INSERT INTO a VALUES (1, 1)",
                "UPDATE a SET v = 2, hidden = 6",
                "INSERT INTO b(id, v) VALUES (1, 1)",
                "UPDATE b SET v = 2");
    for (Db sink : List.of(Db.Flavor.MARIADB.create(), Db.Flavor.MARIADB.create().run(tables))) {
      for (String mode : List.of("complete", "complete", "incremental")) {
        assertThat(
                Copy.of(source, sink)
                    .with("source.tables", "*")
                    .with("sink.schema", sink.database().name())
                    .with("mode", mode)
                    .run()
                    .tableCount())
            .isEqualTo(2);
        assertThat(sink.rows("SELECT id, v, hidden FROM a")).containsExactly("1|2|6");
        assertThat(sink.rows("SELECT id, v FROM b")).containsExactly("1|2");
      }
    }
  }
}
