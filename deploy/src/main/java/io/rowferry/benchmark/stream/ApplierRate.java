package io.rowferry.benchmark.stream;

import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Applies transactions of one change each: of ten, five insert, four update another row and one
 * deletes.
 */
public record ApplierRate(long rows) {
  private static final long MAX_ONE_BY_ONE = 30_000;

  /**
   * An update is of a row far enough back that a batch seldom has both changes to fold into one.
   */
  private static final long DISTANCE = 100_000;

  public void run(int repeats) {
    Rates rates = new Rates();
    try (StreamBenchmarkServers bench = new StreamBenchmarkServers("")) {
      for (int round = 0; round <= repeats; round++) {
        Database source = bench.newSource();
        Database replica = bench.replicas.createDatabase();
        StreamBenchmarkServers.execute(source, fill());
        long some = Math.min(rows, MAX_ONE_BY_ONE);
        rates.add(
            "one commit for each record", some, oneByOne(bench.replicas.createDatabase(), some));
        rates.add("rowferry, from Kafka", rows, applier(bench, "apply" + round, source, replica));
      }
    } catch (SQLException e) {
      throw StreamBenchmarkServers.failure(e);
    }
    rates.print(
        "The applier: %s of one change each, into PostgreSQL"
            .formatted(NumberFormats.count(rows, "transaction")));
  }

  private static String fill() {
    return "INSERT INTO orders SELECT "
        + StreamBenchmarkServers.ROW
        + " FROM generate_series("
        + -DISTANCE
        + ", -1) i";
  }

  /** The replica's table is locked until all the changes are in Kafka. */
  private double applier(
      StreamBenchmarkServers bench, String name, Database source, Database replica)
      throws SQLException {
    bench.create(name, source, replica);
    try (Connection holder = replica.connect();
        Statement lock = holder.createStatement()) {
      holder.setAutoCommit(false);
      lock.execute("LOCK TABLE orders");
      StreamBenchmarkServers.execute(
          source,
          "SET synchronous_commit = off",
          """
          DO $$DECLARE i bigint; BEGIN FOR n IN 0..%d LOOP i := n / 10 * 5 + n %% 5;
            IF n %% 10 < 5 THEN INSERT INTO orders VALUES (%s);
            ELSIF n %% 10 < 9 THEN UPDATE orders SET status = 'returned', total = 0 WHERE id = i - %d;
            ELSE DELETE FROM orders WHERE id = i - %3$d; END IF; COMMIT; END LOOP; END$$"""
              .formatted(rows - 1, StreamBenchmarkServers.ROW, DISTANCE));
      bench.awaitCount(name, "published", rows);
      holder.commit();
    }
    long start = System.nanoTime();
    double seconds = (bench.awaitCount(name, "applied", rows) - start) / 1e9;
    bench.finish(name);
    return seconds;
  }

  /** Prepared statements, with the changes already in memory. */
  private static double oneByOne(Database replica, long changes) throws SQLException {
    replica.execute(StreamBenchmarkServers.TABLE, fill());
    try (Connection connection = replica.connect();
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO orders VALUES (?, 7, 'shipped', 1.50, now(), repeat('n', 64))");
        PreparedStatement update =
            connection.prepareStatement(
                "UPDATE orders SET status = 'returned', total = 0 WHERE id = ?");
        PreparedStatement delete = connection.prepareStatement("DELETE FROM orders WHERE id = ?")) {
      long start = System.nanoTime();
      for (long n = 0; n < changes; n++) {
        PreparedStatement change = n % 10 < 5 ? insert : n % 10 < 9 ? update : delete;
        change.setLong(1, n / 10 * 5 + n % 5 - (n % 10 < 5 ? 0 : DISTANCE));
        change.executeUpdate();
      }
      return (System.nanoTime() - start) / 1e9;
    }
  }
}
