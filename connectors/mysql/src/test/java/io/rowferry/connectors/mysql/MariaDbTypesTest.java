package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.mysql.MySqlTypesTest.read;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Database;
import io.rowferry.servers.MariadbServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.TypeTable;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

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
    Db source = table.fill(MARIADB.create());
    reaches(source, table, MARIADB.create());
    try (MariadbServer server =
        TestServers.orSkip(() -> MariadbServer.start("local-infile=OFF", "sql-mode="))) {
      reaches(source, table, new Db(MARIADB, server.createDatabase()));
    }
  }

  @ParameterizedTest
  @MethodSource("otherEngines")
  void everyTypeComesBackFromAnotherStore(TestDialect other) {
    TypeTable table = TypeTable.of(SHARED, ONLY_HERE);
    Db source = table.fill(MARIADB.create());
    Db there = other.create();
    Db back = MARIADB.create(table.definition());

    Copy.of(source, there, "t").run();
    Copy.of(there, back, "t").run();

    assertThat(read(table, back)).containsExactlyElementsOf(read(table, source));
  }

  @ParameterizedTest
  @CsvSource({"MARIADB, jdbc:mysql:", "MYSQL, jdbc:mariadb:"})
  void eitherUrlReachesEitherServer(MySqlTestDialect dialect, String scheme) {
    TypeTable table = TypeTable.of(SHARED);
    Db source = table.fill(dialect.create());
    Db sink = dialect.create();

    Copy.of(under(scheme, source), under(scheme, sink), "t").run();

    assertThat(read(table, sink)).containsExactlyElementsOf(read(table, source));
  }

  private static Db under(String scheme, Db db) {
    Database old = db.database();
    return new Db(
        db.dialect(),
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
        POSTGRES.create(
            "CREATE TABLE t(id int PRIMARY KEY, v " + from + ")",
            "INSERT INTO t VALUES (1, NULL), (7, " + value + ")");
    Db sink = MARIADB.create("CREATE TABLE t(id int PRIMARY KEY, v " + to + ")");

    assertThat(Copy.of(source, sink, "t").failure()).contains("id=7", "column v");
  }

  @Test
  void uuidKeysChunkInTheServersOwnOrder() {
    Db source =
        MARIADB
            .create("CREATE TABLE t(id uuid PRIMARY KEY)")
            .fill("t", 200, "insert(insert(md5(n), 13, 1, 1 + n % 4), 17, 1, '8')");
    Db sink = POSTGRES.create("CREATE TABLE t(id uuid)");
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
        MARIADB
            .create(tables)
            .run(
                "CREATE SEQUENCE s",
                "INSERT INTO a VALUES (1, 1)",
                "UPDATE a SET v = 2, hidden = 6",
                "INSERT INTO b(id, v) VALUES (1, 1)",
                "UPDATE b SET v = 2");
    for (Db sink : List.of(MARIADB.create(), MARIADB.create(tables))) {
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

  private static List<TestDialect> otherEngines() {
    return List.of(POSTGRES, MYSQL, SQLITE);
  }
}
