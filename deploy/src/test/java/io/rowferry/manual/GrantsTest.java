package io.rowferry.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.DatabaseServer;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Works with accounts that have only the grants which the PostgreSQL and MySQL pages list. */
class GrantsTest {
  private static final String PASSWORD = "only-these-grants";
  private static final String[] TABLES = {
    "CREATE TABLE customers (id serial PRIMARY KEY, name varchar(20))",
    "CREATE TABLE orders (id serial PRIMARY KEY, customer_id int8 %s, total int,"
        + " FOREIGN KEY (customer_id) REFERENCES customers (id))",
    "CREATE TABLE notes (id serial PRIMARY KEY, note varchar(20))",
    "CREATE INDEX by_total ON orders (total)"
  };

  @TempDir Path folder;

  @Test
  void postgresAccountsCopyInEveryModeAndRepair() throws Exception {
    Accounts accounts = postgres();
    accounts.grant("Read", "Write");

    accounts.useEveryMode();

    assertThat(accounts.run("plan", "--source-table=notes")).contains("into a shadow table");
    assertThat(Rows.of(accounts.sink, "SELECT nextval('notes_id_seq')")).containsExactly("4");
  }

  @Test
  void aPostgresAccountLoadsTablesThatItDoesNotOwn() throws Exception {
    Accounts accounts = postgres();
    accounts.createTables(accounts.sink);
    accounts.grant(
        "Read",
        "Write",
        "Write to tables that another role owns",
        "Switch off triggers and foreign keys");

    accounts.useEveryMode();
  }

  @Test
  void mysqlAccountsCopyInEveryModeAndEachFurtherGrantHasItsEffect() throws Exception {
    Accounts accounts = mysql();
    accounts.grant("Read", "Write");
    accounts.useEveryMode();
    String[] incremental = {
      "plan", "--source-table=notes", "--mode=incremental", "--incremental-watermark-column=id"
    };
    String locksTaken =
        "SELECT count_star > sum_errors"
            + " FROM performance_schema.events_statements_summary_by_user_by_event_name"
            + " WHERE event_name = 'statement/sql/lock_tables' AND user = '%s'"
                .formatted(accounts.names.get("reader"));
    accounts.run("copy", "--source-table=notes", "--jobs=2", "--chunk-rows=1");
    assertThat(Rows.of(accounts.source, locksTaken)).containsExactly("0");
    assertThat(accounts.run(incremental)).contains("does not move");
    assertThat(accounts.run("plan", "--source-table=notes")).doesNotContain("into a shadow table");

    accounts.grant("Read in parallel", "Run incremental jobs", "Replace tables faster");

    accounts.source.execute("UPDATE notes SET note = 'swapped'");
    accounts.run("copy", "--source-table=notes", "--jobs=2", "--chunk-rows=1");
    accounts.assertEqual();
    assertThat(Rows.of(accounts.source, locksTaken)).containsExactly("1");
    assertThat(accounts.run(incremental)).doesNotContain("does not move");
    assertThat(accounts.run("plan", "--source-table=notes")).contains("into a shadow table");
  }

  @Test
  void theAccountsOfBothEnginesMigrateInBothDirections() throws Exception {
    Accounts postgres = postgres();
    postgres.grant("Migrate from this database", "Migrate into this database");
    Accounts mysql = mysql();
    mysql.grant("Migrate from this database", "Write", "Migrate into this database");

    mysql.migrateTo(postgres);
    postgres.migrateTo(mysql);
  }

  @Test
  @Tag("long")
  void theAccountsOfBothEnginesRunAStream() throws Exception {
    Accounts postgres = postgres();
    String owner = postgres.names.get("app");
    postgres.source.execute("CREATE ROLE " + owner, "GRANT USAGE ON SCHEMA public TO " + owner);
    for (String table : List.of("customers", "orders", "notes")) {
      postgres.source.execute("ALTER TABLE " + table + " OWNER TO " + owner);
    }
    postgres.grant("Read", "Stream changes", "Write", "Switch off triggers and foreign keys");
    Accounts mysql = mysql();
    mysql.grant("Read", "Stream changes", "Write");

    Service service = new Service(folder);
    try {
      postgres.stream(service);
      mysql.stream(service);
    } finally {
      service.stop();
    }
  }

  private Accounts postgres() throws IOException, SQLException {
    Accounts accounts = new Accounts(TestServers.postgres(), "postgresql");
    for (Database database : List.of(accounts.source, accounts.sink)) {
      database.execute(
          "REVOKE ALL ON DATABASE " + database.name() + " FROM PUBLIC",
          "REVOKE ALL ON SCHEMA public FROM PUBLIC");
    }
    return accounts;
  }

  private Accounts mysql() throws IOException, SQLException {
    return new Accounts(TestServers.mysql(), "mysql");
  }

  /** A source with rows, an empty sink, and an account without privileges for each. */
  private final class Accounts {
    final Database source;
    final Database sink;

    /** What this test uses for each name in the page's examples. */
    final Map<String, String> names;

    private final Page page;
    private final boolean mysql;

    Accounts(DatabaseServer server, String engine) throws IOException, SQLException {
      page = Page.read("docs/reference/stores/" + engine + ".md");
      mysql = engine.equals("mysql");
      source = server.createDatabase();
      sink = server.createDatabase();
      names =
          Map.of(
              "shop", source.name(),
              "warehouse", sink.name(),
              "reader", "reader_" + source.name(),
              "loader", "loader_" + source.name(),
              "app", "app_" + source.name());
      for (String user : List.of(names.get("reader"), names.get("loader"))) {
        source.execute(
            "CREATE USER " + user + (mysql ? " IDENTIFIED BY '" : " PASSWORD '") + PASSWORD + "'");
      }
      createTables(source);
      source.execute(
          "INSERT INTO customers (name) VALUES ('Zoë'), ('Ann')",
          "INSERT INTO orders (customer_id, total) VALUES (1, 10), (2, 20)",
          "INSERT INTO notes (note) VALUES ('a'), ('b'), ('c')");
    }

    void createTables(Database database) throws SQLException {
      for (String statement : TABLES) {
        database.execute(statement.formatted(mysql ? "unsigned" : ""));
      }
    }

    void grant(String... sections) throws SQLException {
      for (String section : sections) {
        for (String statement : page.section(section).sql()) {
          (statement.contains("loader") ? sink : source)
              .execute(
                  Pattern.compile("\\b(shop|warehouse|reader|loader|app)\\b")
                      .matcher(statement)
                      .replaceAll(name -> names.get(name.group())));
        }
      }
    }

    void useEveryMode() throws Exception {
      run("copy", "--source-tables=*");
      assertEqual();
      for (String mode : List.of("complete", "complete-atomic", "incremental")) {
        source.execute(
            "UPDATE orders SET total = total + 1", "UPDATE notes SET note = '" + mode + "'");
        run("copy", "--source-tables=*", "--mode=" + mode);
        assertEqual();
      }
      sink.execute("DELETE FROM orders WHERE id = 2");
      run("copy", "--source-table=orders", "--source-where=id = 2", "--mode=append");
      assertEqual();
      sink.execute("UPDATE orders SET total = 0", "DELETE FROM notes WHERE id = 1");
      run("verify", "--source-tables=*", "--repair");
      assertEqual();
    }

    /** Starts a stream, changes the source, and deletes the stream after a safe cutover. */
    void stream(Service service) throws Exception {
      Page signIn = Page.read("docs/guides/setup.md").section("Sign in");
      Shell shell = service.reachedFrom(new Shell(folder));
      String name = (mysql ? "mysql_" : "postgres_") + source.name();
      String side = "\"connect\": \"%s\", \"user\": \"%s\", \"password\": \"" + PASSWORD + "\"";
      shell.follow(
          signIn,
          new Page(
              """
              ```sh
              api POST /api/cdc/streams -d '{"name": "%1$s", "transport": "direct",
                "source": {%2$s, "tables": ["*"]}, "replica": {%3$s}}'
              until api GET /api/cdc/streams/%1$s | grep -E '"(RUNNING|FAILED)"'; do sleep 1; done
              ```
              """
                  .formatted(
                      name,
                      side.formatted(source.url(), names.get("reader")),
                      side.formatted(sink.url(), names.get("loader")))));
      source.execute(
          "INSERT INTO orders (customer_id, total) VALUES (2, 30)",
          "UPDATE customers SET name = 'Eve' WHERE id = 2",
          "DELETE FROM notes WHERE id = 1");
      shell.follow(
          signIn,
          new Page(
              """
              ```sh
              api POST /api/cdc/streams/%1$s/cutover | jq -r '.safe, .message'
              api DELETE /api/cdc/streams/%1$s
              ```

              ```text
              true
              ```
              """
                  .formatted(name)));
      assertEqual();
    }

    void migrateTo(Accounts target) throws Exception {
      source.execute("CREATE VIEW large AS SELECT id, total FROM orders WHERE total > 10");
      runInto(target, "migrate");
      assertThat(Rows.of(target.sink, "SELECT * FROM large")).containsExactly("2|20");
      assertThat(Rows.of(target.sink, "SELECT * FROM customers ORDER BY id"))
          .containsExactly("1|Zoë", "2|Ann");
    }

    String run(String... arguments) throws Exception {
      return runInto(this, arguments);
    }

    private String runInto(Accounts target, String... arguments) throws Exception {

      List<String> all = new ArrayList<>(List.of(arguments));
      all.addAll(
          List.of(
              "--source-connect=" + source.url(),
              "--source-user=" + names.get("reader"),
              "--source-password=" + PASSWORD,
              "--sink-connect=" + target.sink.url(),
              "--sink-user=" + target.names.get("loader"),
              "--sink-password=" + PASSWORD));
      Product.Outcome outcome = Product.run(Product.command(folder, all.toArray(String[]::new)));
      assertThat(outcome.exitCode()).as(all + outcome.out() + outcome.err()).isZero();
      assertThat(folder.resolve("ledgers")).as("the ledger must be in the sink").doesNotExist();
      return outcome.out();
    }

    void assertEqual() throws SQLException {
      for (String table : List.of("customers", "orders", "notes")) {
        String query = "SELECT * FROM " + table + " ORDER BY id";
        assertThat(Rows.of(sink, query)).isNotEmpty().isEqualTo(Rows.of(source, query));
      }
    }
  }
}
