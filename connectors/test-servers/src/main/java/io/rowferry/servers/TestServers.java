package io.rowferry.servers;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.opentest4j.TestAbortedException;

/**
 * The servers that a JVM's tests share, each started at its first use. A test whose server cannot
 * be had is skipped with the reason, or fails where the variable CI is true.
 */
public final class TestServers {
  private static final Map<String, Object> STARTED = new HashMap<>();

  private TestServers() {}

  /** Without fsync, commits still survive a crash of the server, though not one of the machine. */
  public static PostgresServer postgres() {
    return shared(PostgresServer.class, () -> PostgresServer.start("fsync=off"));
  }

  /** In front of {@link #postgres}. Each transaction gets the backend that was idle the longest. */
  public static PgBouncerServer pgBouncer() {
    PostgresServer postgres = postgres();
    return shared(
        PgBouncerServer.class, () -> PgBouncerServer.start(postgres, "server_round_robin=1"));
  }

  public static MysqlServer mysql() {
    return shared(
        MysqlServer.class,
        () ->
            MysqlServer.start(
                "innodb-flush-log-at-trx-commit=2", "sync-binlog=0", "innodb-doublewrite=OFF"));
  }

  public static MariadbServer mariadb() {
    return shared(
        MariadbServer.class,
        () -> MariadbServer.start("innodb-flush-log-at-trx-commit=2", "innodb-doublewrite=OFF"));
  }

  /** Standalone, and so without transactions. A test can make its commands fail. */
  public static MongoServer mongo() {
    return shared(
        MongoServer.class,
        () ->
            MongoServer.start(
                "--wiredTigerCacheSizeGB=0.5", "--setParameter=enableTestCommands=1"));
  }

  /** With a binary log of rows, which MariaDB does not keep by itself. */
  public static MariadbServer mariadbWithLog() {
    return shared(
        "with a log",
        MariadbServer.class,
        () ->
            MariadbServer.start(
                "innodb-flush-log-at-trx-commit=2",
                "innodb-doublewrite=OFF",
                "log-bin=log",
                "binlog-format=ROW"));
  }

  /** The only member of a replica set, which has change streams. */
  public static MongoServer mongoReplicaSet() {
    return shared("replica set", MongoServer.class, MongoServer::startReplicaSet);
  }

  public static TemporalServer temporal() {
    return shared(TemporalServer.class, TemporalServer::start);
  }

  public static KafkaServer kafka() {
    return shared(KafkaServer.class, KafkaServer::start);
  }

  public static S3Server s3() {
    return shared(S3Server.class, S3Server::start);
  }

  /** For a test that needs a server of its own: {@code orSkip(TemporalServer::start)}. */
  public static <T> T orSkip(Supplier<T> starter) {
    try {
      return starter.get();
    } catch (NotInstalledException e) {
      if (Boolean.parseBoolean(System.getenv("CI"))) {
        throw e;
      }
      System.err.println("Skipped: " + e.getMessage());
      throw new TestAbortedException(e.getMessage(), e);
    }
  }

  /**
   * The one shared server of this class. A store's tests call this to add a server of their own.
   */
  public static <T> T shared(Class<T> type, Supplier<T> starter) {
    return shared("", type, starter);
  }

  private static synchronized <T> T shared(String variant, Class<T> type, Supplier<T> starter) {
    return orSkip(
        () -> {
          Object outcome =
              STARTED.computeIfAbsent(type + variant, absent -> serverOrFailure(starter));
          if (outcome instanceof ServerException failure) {
            throw failure;
          }
          return type.cast(outcome);
        });
  }

  /** A failure is kept too, so that each further test does not wait for it again. */
  private static Object serverOrFailure(Supplier<?> starter) {
    try {
      return starter.get();
    } catch (ServerException failure) {
      return failure;
    }
  }
}
