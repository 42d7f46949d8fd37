package io.rowferry.activities.contract;

import io.rowferry.activities.testing.Copy;
import io.rowferry.activities.testing.Db;
import io.rowferry.activities.testing.Route;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** The store that a part of the contract is held against. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
interface Subject {
  Db.Flavor flavor();

  /**
   * Into this store from each of the three core stores, which between them makes every pairing.
   * Without the long profile, only from PostgreSQL, and into it from MySQL too.
   */
  default Stream<Route> routes() {
    return sources().map(source -> new Route(source, flavor()));
  }

  private Stream<Db.Flavor> sources() {
    if (Boolean.getBoolean("rowferry.everyRoute")) {
      return Stream.of(Db.Flavor.POSTGRES, Db.Flavor.MYSQL, Db.Flavor.SQLITE);
    }
    return isPostgres()
        ? Stream.of(Db.Flavor.POSTGRES, Db.Flavor.MYSQL)
        : Stream.of(Db.Flavor.POSTGRES);
  }

  default Db create(String... statements) {
    return flavor().create().run(statements);
  }

  default Db postgres(String... statements) {
    return Db.Flavor.POSTGRES.create().run(statements);
  }

  default Db mysql(String... statements) {
    return Db.Flavor.MYSQL.create().run(statements);
  }

  default boolean isPostgres() {
    return flavor() == Db.Flavor.POSTGRES;
  }

  default boolean isOracle() {
    return flavor().isOracle();
  }

  default boolean isMysql() {
    return flavor() == Db.Flavor.MYSQL || flavor() == Db.Flavor.MARIADB;
  }

  /**
   * Table {@code t} after a trip through a table that this store creates, back in the source's own
   * types.
   */
  default Db thereAndBack(Db source, String definition) {
    Db there = create();
    Copy.of(source, there, "t").run();
    Db back = source.flavor().create().run(definition);
    Copy.of(there, back, "t").run();
    return back;
  }
}
