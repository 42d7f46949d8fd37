package io.rowferry.cdc;

import static io.rowferry.cdc.StreamFixture.rows;
import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.servers.Database;
import io.rowferry.servers.ManagedMysql;
import io.rowferry.servers.ManagedPostgres;
import io.rowferry.servers.TestCertificate;
import io.rowferry.testkit.Address;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.FollowedDatabases;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Works on servers that imitate managed services, with the URLs that their consoles show. */
@OnTransports(DIRECT)
class ManagedServiceTest {
  private static final int TIMEOUT_SECONDS = 2;
  private static final String ORDERS = "SELECT * FROM orders ORDER BY id";
  private static final String[] SHOP = {
    "CREATE TABLE customers (id int PRIMARY KEY, name varchar(20))",
    "CREATE TABLE orders (id int PRIMARY KEY, customer_id int, total int, FOREIGN KEY (customer_id) REFERENCES customers (id))",
    "INSERT INTO customers VALUES (1, 'Zoë'), (2, 'Ann')",
    "INSERT INTO orders VALUES (1, 1, 10), (2, 2, 20), (3, 2, 30)"
  };

  @Test
  void postgresCopiesInEveryModeAndVerifiesThroughThePooler() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database source = postgres(SHOP);
    Database sink = postgres();
    useEveryMode(source, service.pooledUrl(source), sink, service.pooledUrl(sink));
  }

  @Test
  void postgresOutlastsTheRolesTimeouts() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database source =
        postgres(
            "CREATE VIEW slow AS SELECT 7 AS id FROM pg_sleep(" + (TIMEOUT_SECONDS + 0.5) + ")");
    Database sink = postgres();
    Copy.of(Address.of(service.directUrl(source)), Address.of(service.pooledUrl(sink)), "slow")
        .with("sink.afterSql", List.of("SELECT pg_sleep(" + (TIMEOUT_SECONDS + 0.5) + ")"))
        .run();
    assertThat(rows(sink, "SELECT * FROM slow")).containsExactly("7");
  }

  @Test
  void postgresMigratesFromItsDirectAddress() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database source = postgres(SHOP);
    Database target = postgres();
    Address pooledTarget = Address.of(service.pooledUrl(target));
    assertThat(Migrate.of(Address.of(service.pooledUrl(source)), pooledTarget).failure())
        .contains("Connect to the server directly");
    // The target's account cannot give the tables to the source's owner.
    assertThat(Migrate.of(Address.of(service.directUrl(source)), pooledTarget).run().manual())
        .extracting(object -> object.kind() + " " + object.name())
        .containsExactly("role " + source.name());
    assertThat(rows(target, ORDERS)).containsExactly("1|1|10", "2|2|20", "3|2|30");
  }

  @Test
  void postgresStreamsOnceItHasTheGrantThatTheCheckNames() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database source = postgres(SHOP);
    Database replica = postgres();
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      connect(rig, service.directUrl(source), service.pooledUrl(replica));
      String grant = "GRANT SET ON PARAMETER session_replication_role TO " + replica.name();
      assertThat(rig.check().problems().toString().replace("\"", "")).contains(grant);
      replica.execute(grant);
      rig.context().stores().renew(rig.context().stream().replica());
      follow(rig);
    }
  }

  @Test
  void theCheckGivesAProvidersOwnWayToGrantReplication() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database source = postgres(SHOP);
    source.execute("ALTER ROLE " + source.name() + " NOREPLICATION", "CREATE ROLE rds_replication");
    try (StreamFixture rig = new StreamFixture(source, postgres())) {
      connect(rig, service.directUrl(source), service.directUrl(rig.replica));
      assertThat(rig.check().problems().toString())
          .contains("GRANT rds_replication TO " + source.name());
    }
  }

  @Test
  void postgresTlsParametersMeanWhatTheyMeanToPsql() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database source = postgres(SHOP);
    String bare = service.pooledUrl(source).replaceFirst("\\?.*", "?");
    for (String accepted :
        List.of("", "sslmode=require&connect_timeout=10&application_name=web", "ssl=true")) {
      assertThat(plan(bare + accepted).plan().toString()).contains("customers");
    }
    assertThat(plan(service.directUrl(source) + "&channel_binding=require").plan().toString())
        .contains("customers");
    String other = "sslrootcert=" + TestCertificate.create().certificate();
    for (String refused : List.of("sslmode=require&" + other, "sslrootcert=system")) {
      assertThat(plan(bare + refused).failure()).contains("SSL error");
    }
    assertThat(plan(bare + "sslmode=disable").failure()).contains("SSL required");
  }

  @Test
  void mysqlCopiesInEveryModeAndVerifies() throws Exception {
    ManagedMysql service = ManagedMysql.shared();
    Database source = mysql(SHOP);
    Database sink = mysql();
    useEveryMode(source, service.url(source), sink, service.url(sink));
  }

  @Test
  void mysqlMigratesAndStreamsWithoutReload() throws Exception {
    ManagedMysql service = ManagedMysql.shared();
    Database source = mysql(SHOP);
    Database target = mysql();
    service.asOwner(source).execute("CREATE VIEW large AS SELECT id FROM orders WHERE total > 20");
    Migrate.of(Address.of(service.url(source)), Address.of(service.url(target))).runCleanly();
    assertThat(rows(target, "SELECT * FROM large")).containsExactly("3");
    try (StreamFixture rig = new StreamFixture(source, mysql())) {
      connect(rig, service.url(source), service.url(rig.replica));
      follow(rig);
    }
  }

  @Test
  void mysqlThatRequiresKeysTakesKeylessTablesAndRejectedRows() throws Exception {
    Database source = SourceServer.MYSQL.newDatabase();
    source.execute(
        "CREATE TABLE log (n int, my_row_id int, e enum('a', 'b'))",
        "INSERT IGNORE INTO log VALUES (1, 1, 'a'), (1, 1, 'a'), (1000, 2, 'none')");
    String query = "SELECT *, CAST(e AS SIGNED) FROM log ORDER BY n";
    for (String setting : List.of("OFF", "ON")) {
      Database sink = mysql();
      Address address = Address.of(ManagedMysql.shared().url(sink));
      sink.execute("SET GLOBAL sql_generate_invisible_primary_key = " + setting);
      try {
        Migrate.of(Address.of(source), address).runCleanly();
        assertThat(rows(sink, query)).containsExactly("1|1|a|1", "1|1|a|1", "1000|2||0");
        sink.execute("DROP TABLE log");
        for (String mode : List.of("complete", "complete", "complete-atomic")) {
          Copy.of(Address.of(source), address, "log").with("mode", mode).runVerified();
          assertThat(rows(sink, query)).containsExactly("1|1|a|1", "1|1|a|1", "1000|2||0");
        }
        sink.execute(
            "CREATE TABLE small (id serial PRIMARY KEY, n tinyint, my_row_id int, e text)");
        Copy.of(Address.of(source), address, "log")
            .with("sink.table", "small")
            .with("maxRejects", 1)
            .run();
        assertThat(rows(sink, "SELECT count(*) FROM rowferry_rejects")).containsExactly("1");
        assertThat(rows(sink, "SELECT n FROM small")).containsExactly("1", "1");
      } finally {
        sink.execute("SET GLOBAL sql_generate_invisible_primary_key = OFF");
      }
    }
  }

  @Test
  void aStreamKeepsMysqlsEmptyEnumValue() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL.newDatabase(), mysql())) {
      rig.source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, e enum('a', 'b'))", "INSERT INTO t VALUES (1, 'a')");
      rig.start();
      rig.source.execute(
          "INSERT IGNORE INTO t VALUES (2, 'none'), (3, 'b')",
          "UPDATE IGNORE t SET e = 'none' WHERE id = 1");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT CAST(e AS SIGNED) FROM t ORDER BY id"))
          .containsExactly("0", "0", "2");
    }
  }

  @Test
  void aKeylessPostgresTableIsMigratedAndStreamedIntoMysqlThatRequiresKeys() throws Exception {
    Database source = SourceServer.POSTGRES.newDatabase();
    source.execute(
        "CREATE TABLE log (n int)",
        "ALTER TABLE log REPLICA IDENTITY FULL",
        "INSERT INTO log VALUES (1), (1)");
    Database target = mysql();
    Migrate.of(Address.of(source), Address.of(ManagedMysql.shared().url(target))).runCleanly();
    assertThat(rows(target, "SELECT * FROM log")).containsExactly("1", "1");
    try (StreamFixture rig = new StreamFixture(source, mysql())) {
      rig.start();
      source.execute(
          "INSERT INTO log VALUES (2), (3)",
          "UPDATE log SET n = 4 WHERE n = 1",
          "DELETE FROM log WHERE n = 2");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM log ORDER BY n")).containsExactly("3", "4", "4");
    }
  }

  @Test
  @Tag("long")
  void mysqlTlsParametersMeanWhatTheyMeanToItsClient() throws Exception {
    ManagedMysql service = ManagedMysql.shared();
    Database source = mysql(SHOP);
    String bare = service.url(source).replaceFirst("\\?.*", "?");
    String other = "ssl-ca=" + TestCertificate.create().certificate();
    for (String accepted : List.of("", "ssl-mode=REQUIRED&charset=utf8mb4&" + other)) {
      assertThat(plan(bare + accepted).plan().toString()).contains("customers");
    }
    for (String refused :
        List.of(other, "ssl-mode=VERIFY_CA", "ssl={\"rejectUnauthorized\":true}")) {
      assertThat(plan(bare + refused).failure())
          .containsPattern("trust anchors|certification path|signature");
    }
    source.execute("ALTER USER " + source.name() + " REQUIRE X509");
    assertThat(plan(bare).failure()).contains("Access denied");
    TestCertificate own = service.certificate();
    assertThat(
            plan(bare + "ssl-cert=" + own.certificate() + "&ssl-key=" + own.key())
                .plan()
                .toString())
        .contains("customers");
  }

  @Test
  @Tag("long")
  void postgresIsFollowedCutOverAndRolledBack() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database source = postgres(SHOP);
    Database target = postgres();
    source.execute(
        "GRANT SET ON PARAMETER session_replication_role TO "
            + source.name()
            + ", "
            + target.name());
    cutOverAndRollBack(source, target, database -> Address.of(service.directUrl(database)));
  }

  @Test
  @Tag("long")
  void theFollowerPassesTheFenceOfATargetBehindThePooler() throws Exception {
    ManagedPostgres service = ManagedPostgres.shared();
    Database target = postgres();
    try (FollowedDatabases live =
        new FollowedDatabases(
            postgres("CREATE TABLE t (id int PRIMARY KEY)"),
            target,
            database ->
                Address.of(
                    database.equals(target)
                        ? service.pooledUrl(database)
                        : service.directUrl(database)))) {
      CutoverResult result =
          live.cutOver(
              new CutoverOptions(true, false, List.of(CutoverOptions.ACCEPT_ALL), 60, 60),
              line -> {
                if (line.startsWith("Raising")) {
                  assertThatCode(() -> live.source.execute("INSERT INTO t VALUES (1)"))
                      .doesNotThrowAnyException();
                }
              });
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(rows(target, "SELECT id FROM t")).containsExactly("1");
    }
  }

  @Test
  void mysqlIsFollowedCutOverAndRolledBack() throws Exception {
    cutOverAndRollBack(
        mysql(SHOP), mysql(), database -> Address.of(ManagedMysql.shared().url(database)));
  }

  private static void cutOverAndRollBack(
      Database source, Database target, Function<Database, Address> addresses) throws SQLException {
    String totals = "SELECT total FROM orders ORDER BY id";
    try (FollowedDatabases live = new FollowedDatabases(source, target, addresses)) {
      source.execute("INSERT INTO orders VALUES (4, 1, 40)");
      CutoverResult result =
          live.cutOver(new CutoverOptions(true, true, List.of("role " + source.name()), 60, 60));
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(rows(target, totals)).containsExactly("10", "20", "30", "40");
      assertThatThrownBy(() -> source.execute("DELETE FROM orders")).hasMessageContaining("fenced");
      target.execute("DELETE FROM orders WHERE id = 1");
      result = live.rollBack(new CutoverOptions(true, false, List.of(), 60, 60));
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(rows(source, totals)).containsExactly("20", "30", "40");
    }
  }

  private static void useEveryMode(Database source, String from, Database sink, String to)
      throws SQLException {
    Copy job =
        Copy.of(Address.of(from), Address.of(to))
            .with("source.tables", List.of("*"))
            .with("chunkRows", 2);
    for (String mode : List.of("complete", "complete", "complete-atomic", "incremental")) {
      source.execute("UPDATE orders SET total = total + 1");
      job.with("mode", mode).run();
      assertThat(rows(sink, ORDERS)).hasSize(3).isEqualTo(rows(source, ORDERS));
    }
    sink.execute("UPDATE orders SET total = 0 WHERE id = 2");
    assertThat(job.verify().equal()).isFalse();
    job.with("repair", true).verify();
    assertThat(rows(sink, ORDERS)).containsExactly("1|1|14", "2|2|24", "3|2|34");
  }

  private static void follow(StreamFixture rig) throws SQLException {
    assertThat(rig.check().problems()).isEmpty();
    rig.start();
    rig.source.execute(
        "INSERT INTO orders VALUES (4, 1, 40)",
        "UPDATE orders SET total = 11 WHERE id = 1",
        "DELETE FROM orders WHERE id = 2");
    rig.assertEqual();
    assertThat(rig.replicated(ORDERS)).containsExactly("1|1|11", "3|2|30", "4|1|40");
  }

  private static void connect(StreamFixture rig, String source, String replica) {
    rig.part("source").put("connect", source).remove(List.of("user", "password"));
    rig.part("replica").put("connect", replica).remove(List.of("user", "password"));
  }

  private static Copy plan(String source) {
    return Copy.of(
        Address.of(source), Address.of(SourceServer.SQLITE.newDatabase().url()), "customers");
  }

  /**
   * The statements run as the owner. The result has the provider's account, for the test itself.
   */
  private static Database postgres(String... statements) throws SQLException {
    Database database = ManagedPostgres.shared().createDatabase(TIMEOUT_SECONDS);
    database.execute("SET ROLE " + database.name() + "; " + String.join("; ", statements));
    return database;
  }

  private static Database mysql(String... statements) throws SQLException {
    Database database = ManagedMysql.shared().createDatabase();
    database.execute(statements);
    return database;
  }
}
