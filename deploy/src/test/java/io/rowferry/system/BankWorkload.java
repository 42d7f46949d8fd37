package io.rowferry.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two tables of accounts, and a writer that moves their keys and transfers money between them. Each
 * transaction also counts itself in a third table, so a copy says which state it must equal.
 */
final class BankWorkload implements AutoCloseable {
  static final List<String> TABLES = List.of("checking", "savings", "clock");
  private static final int ACCOUNTS = 600;
  private static final int OPENING_BALANCE = 100;

  final Database database;
  private final long seed;
  private final CompletableFuture<Void> writer;
  private volatile boolean open = true;
  private volatile long session;

  /** The accounts, by their numbers, after some transactions. */
  private static final class State {
    final int[] ids = IntStream.rangeClosed(1, ACCOUNTS).toArray();
    final int[] checking = new int[ACCOUNTS];
    final int[] savings = new int[ACCOUNTS];
    final Random random;

    State(long seed) {
      random = new Random(seed);
      Arrays.fill(checking, OPENING_BALANCE);
      Arrays.fill(savings, OPENING_BALANCE);
    }

    /** Advances to the next transaction, and returns its statements. */
    List<String> next() {
      int from = random.nextInt(ACCOUNTS);
      int to = random.nextInt(ACCOUNTS);
      int amount = 1 + random.nextInt(9);
      ids[from] = -ids[from];
      checking[from] -= amount;
      savings[to] += amount;
      return List.of(
          "UPDATE checking SET id = -id, balance = balance - %d WHERE id = %d"
              .formatted(amount, -ids[from]),
          "UPDATE savings SET balance = balance + %d WHERE id = %d".formatted(amount, to + 1),
          "UPDATE clock SET transactions = transactions + 1");
    }

    List<String> rows() {
      return IntStream.range(0, ACCOUNTS)
          .boxed()
          .flatMap(
              n ->
                  Stream.of(
                      "checking " + ids[n] + " " + (n + 1) + " " + checking[n],
                      "savings " + (n + 1) + " " + (n + 1) + " " + savings[n]))
          .sorted()
          .toList();
    }
  }

  BankWorkload(Database database, long seed) throws SQLException {
    this.database = database;
    this.seed = seed;
    create(database, IntStream.rangeClosed(1, ACCOUNTS), 0);
    writer = CompletableFuture.runAsync(this::write, task -> new Thread(task, "bank").start());
  }

  /** Creates the bank's tables with rows that match no state of the source. */
  static Database withOldRows(Database sink) throws SQLException {
    create(sink, IntStream.of(9999), -1);
    return sink;
  }

  static void assertHasOldRows(Database sink) throws SQLException {
    assertThat(accounts(sink)).containsExactly("checking 9999 9999 100", "savings 9999 9999 100");
    assertThat(clock(sink)).containsExactly("-1");
  }

  /** Returns the number of transactions that led to the copied state. */
  int assertIsAState(Database sink) throws SQLException {
    assertThat(clock(sink)).hasSize(1);
    int transactions = Integer.parseInt(clock(sink).get(0));
    State state = new State(seed);
    IntStream.range(0, transactions).forEach(done -> state.next());
    assertThat(accounts(sink))
        .as("%s after %d transactions", sink.url(), transactions)
        .isEqualTo(state.rows());
    return transactions;
  }

  /** In MySQL, the id of the writer's session. */
  long writerSession() {
    return session;
  }

  @Override
  public void close() {
    open = false;
    writer.join();
  }

  private void write() {
    State state = new State(seed);
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      if (database.url().startsWith("jdbc:mysql:")) {
        ResultSet id = statement.executeQuery("SELECT connection_id()");
        id.next();
        session = id.getLong(1);
      }
      connection.setAutoCommit(false);
      while (open) {
        for (String sql : state.next()) {
          assertThat(statement.executeUpdate(sql)).isEqualTo(1);
        }
        connection.commit();
        Thread.sleep(30);
      }
    } catch (SQLException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void create(Database database, IntStream numbers, int transactions)
      throws SQLException {
    String values =
        numbers
            .mapToObj(n -> "(%1$d, %1$d, %2$d)".formatted(n, OPENING_BALANCE))
            .collect(joining(", "));
    for (String table : List.of("checking", "savings")) {
      database.execute(
          "CREATE TABLE " + table + "(id int PRIMARY KEY, owner int UNIQUE, balance int)",
          "INSERT INTO " + table + " VALUES " + values);
    }
    database.execute(
        "CREATE TABLE clock(transactions int)", "INSERT INTO clock VALUES (" + transactions + ")");
  }

  private static List<String> clock(Database database) throws SQLException {
    return column(database, "SELECT transactions FROM clock");
  }

  private static List<String> accounts(Database database) throws SQLException {
    return column(
        database,
        "SELECT concat('checking ', id, ' ', owner, ' ', balance) FROM checking UNION ALL SELECT concat('savings ', id, ' ', owner, ' ', balance) FROM savings");
  }

  static List<String> column(Database database, String query) throws SQLException {
    try (Connection connection = database.connect();
        ResultSet rows = connection.createStatement().executeQuery(query)) {
      List<String> cells = new ArrayList<>();
      while (rows.next()) {
        cells.add(rows.getString(1));
      }
      return cells.stream().sorted().toList();
    }
  }
}
