package io.rowferry.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.Updates;
import io.rowferry.servers.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.bson.Document;

/** Seeded writes to a source, from a thread of their own, until they are closed. */
final class RandomWrites implements AutoCloseable {
  private static final int KEYS = 3000;

  private final Random random;
  private final AtomicLong done = new AtomicLong();
  private final CompletableFuture<Void> writer;
  private volatile boolean closed;

  /** Makes the tables first. */
  RandomWrites(Database source, long seed) throws SQLException {
    random = new Random(seed);
    boolean mongo = source.url().startsWith("mongodb");
    if (mongo) {
      try (MongoClient client = MongoClients.create(source.url())) {
        client
            .getDatabase(source.name())
            .getCollection("items")
            .insertMany(
                IntStream.range(0, KEYS)
                    .mapToObj(id -> new Document("_id", id).append("n", 0))
                    .toList());
      }
    } else {
      create(source);
    }
    writer =
        CompletableFuture.runAsync(
            () -> {
              if (mongo) {
                writeDocuments(source);
              } else {
                writeRows(source);
              }
            },
            work -> new Thread(work).start());
  }

  /** Returns once this many more transactions have committed. */
  void awaitMore(int transactions) {
    long wanted = done.get() + transactions;
    Fleet.patiently().until(() -> done.get() >= wanted || writer.isDone());
    assertThat(writer).isNotDone();
  }

  @Override
  public void close() {
    closed = true;
    writer.join();
  }

  private static void create(Database source) throws SQLException {
    source.execute(
        "CREATE TABLE items(id int PRIMARY KEY, code int UNIQUE, n int, price decimal(12,2), body text)",
        "CREATE TABLE events(id int, note varchar(20))",
        "INSERT INTO items VALUES "
            + IntStream.range(0, KEYS)
                .mapToObj(id -> "(%d, %1$d, 0, 1.50, NULL)".formatted(id))
                .collect(joining(", ")));
    if (source.url().startsWith("jdbc:postgresql")) {
      source.execute(
          "ALTER TABLE events REPLICA IDENTITY FULL",
          "ALTER TABLE items ALTER body SET STORAGE EXTERNAL");
    }
  }

  private void writeRows(Database source) {
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (!closed) {
        try {
          for (int count = 1 + random.nextInt(4); count > 0; count--) {
            statement.execute(statement());
          }
          connection.commit();
          pace();
        } catch (SQLException e) {
          assertThat(e.getSQLState()).as(e.getMessage()).startsWith("23");
          connection.rollback();
        }
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private String statement() {
    int id = random.nextInt(KEYS + KEYS / 2);
    int other = random.nextInt(2 * KEYS);
    return switch (random.nextInt(10)) {
      case 0 ->
          "INSERT INTO items VALUES (%d, %d, 0, %d.25, repeat('b', %d))"
              .formatted(id, other, other, random.nextInt(6000));
      case 1 -> "DELETE FROM items WHERE id = " + id;
      case 2 -> "UPDATE items SET id = %d WHERE id = %d".formatted(other, id);
      case 3 -> "UPDATE items SET code = %d WHERE id = %d".formatted(other, id);
      case 4 -> "UPDATE items SET n = n + 1 WHERE id BETWEEN %d AND %d".formatted(id, id + 10);
      case 5 ->
          "UPDATE items SET body = repeat('c', %d), price = NULL WHERE id = %d"
              .formatted(random.nextInt(6000), id);
      case 6, 7 ->
          "INSERT INTO events VALUES (%d, 'same'), (%1$d, 'same'), (%d, NULL)"
              .formatted(id % 200, other % 200);
      case 8 -> "UPDATE events SET note = 'seen' WHERE id = " + id % 400;
      default -> "DELETE FROM events WHERE id = " + id % 400;
    };
  }

  private void writeDocuments(Database source) {
    try (MongoClient client = MongoClients.create(source.url())) {
      MongoCollection<Document> items = client.getDatabase(source.name()).getCollection("items");
      while (!closed) {
        Document key = new Document("_id", random.nextInt(KEYS + KEYS / 2));
        switch (random.nextInt(4)) {
          case 0 -> items.deleteOne(key);
          case 1 ->
              items.replaceOne(
                  key,
                  new Document(
                      "f" + random.nextInt(50), List.of(random.nextLong(), random.nextDouble())),
                  new ReplaceOptions().upsert(true));
          case 2 -> items.updateOne(key, Updates.unset("n"));
          default ->
              items.updateMany(Filters.mod("_id", 500, random.nextInt(500)), Updates.inc("n", 1));
        }
        pace();
      }
    }
  }

  private void pace() {
    done.incrementAndGet();
    LockSupport.parkNanos(Duration.ofMillis(15).toNanos());
  }
}
