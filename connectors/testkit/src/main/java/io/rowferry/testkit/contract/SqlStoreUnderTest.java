package io.rowferry.testkit.contract;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.StoreFeature;
import io.rowferry.testkit.TestDialect;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** The SQL store that a contract tests. PostgreSQL is the other end of most copies. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(180)
public interface SqlStoreUnderTest {
  TestDialect dialect();

  /** The engines from which each {@link FromEverySource} test copies into this store. */
  default List<TestDialect> sources() {
    return withLongProfile(List.of(POSTGRES), sourcesInLongProfile());
  }

  /** The sources that the {@code long} profile adds to PostgreSQL. */
  default List<TestDialect> sourcesInLongProfile() {
    return List.of();
  }

  /** The first list, followed by the second if the {@code long} profile is active. */
  static List<TestDialect> withLongProfile(List<TestDialect> always, List<TestDialect> inLong) {
    return Boolean.getBoolean("rowferry.long")
        ? Stream.concat(always.stream(), inLong.stream()).toList()
        : always;
  }

  default boolean supports(StoreFeature feature) {
    return dialect().features().contains(feature);
  }

  /** Creates a database of the store under test, and runs the statements in it. */
  default Db create(String... statements) {
    return dialect().create(statements);
  }

  default Db postgres(String... statements) {
    return POSTGRES.create(statements);
  }

  /** Copies table {@code t} into this store, and from there into a new table of this definition. */
  default Db thereAndBack(Db source, String definition) {
    Db there = create();
    Copy.of(source, there, "t").run();
    Db back = source.dialect().create(definition);
    Copy.of(there, back, "t").run();
    return back;
  }
}
