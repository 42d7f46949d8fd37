package io.rowferry.benchmark;

import io.rowferry.benchmark.stream.ApplierRate;
import io.rowferry.benchmark.stream.BridgeRate;
import io.rowferry.benchmark.stream.CatchUp;
import io.rowferry.benchmark.stream.IcebergUpdateRate;
import io.rowferry.benchmark.stream.Lag;
import io.rowferry.benchmark.stream.LargeTransaction;
import io.rowferry.cli.command.CommandFailure;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The list of scenarios; add new ones here. Iterating gives their names. */
final class Scenarios implements Iterable<String> {
  static final String ALL = "all";

  private static final long MILLION = 1_000_000;

  /** {@code rows} is the size that the manual's figures use. */
  record Entry(String name, long rows, Function<BenchmarkServers, Measurement> builder) {}

  private static final List<Entry> ENTRIES =
      List.of(
          new Entry("postgres", 5 * MILLION, PostgresScenarios::existing),
          new Entry("postgres-new", 3 * MILLION, PostgresScenarios::created),
          new Entry("postgres-indexed", 2 * MILLION, PostgresScenarios::indexed),
          new Entry("postgres-wide", 20_000, PostgresScenarios::wide),
          new Entry("postgres-uuid", 2 * MILLION, PostgresScenarios::skewed),
          new Entry("small-tables", 1000, SmallTables::of),
          new Entry("one-row", 1, PostgresScenarios::existing),
          new Entry("to-mysql", 5 * MILLION, MysqlScenarios::fromPostgres),
          new Entry("from-mysql", 5 * MILLION, MysqlScenarios::toPostgres),
          new Entry("mysql", 2 * MILLION, MysqlScenarios::mysql),
          new Entry(
              "replace-postgres",
              3 * MILLION,
              servers -> ReplaceScenarios.postgres(servers, false)),
          new Entry(
              "replace-postgres-dependents",
              3 * MILLION,
              servers -> ReplaceScenarios.postgres(servers, true)),
          new Entry(
              "replace-mysql", 2 * MILLION, servers -> ReplaceScenarios.mysql(servers, false)),
          new Entry(
              "replace-mysql-dependents",
              2 * MILLION,
              servers -> ReplaceScenarios.mysql(servers, true)),
          new Entry("migrate-postgres", 3 * MILLION, MigrationScenarios::fromPostgres),
          new Entry("migrate-mariadb", 2 * MILLION, MigrationScenarios::fromMariadb),
          new Entry("migrate-postgres-tables", 3000, SchemaSizeScenario::fromPostgres),
          new Entry("migrate-mariadb-tables", 3000, SchemaSizeScenario::fromMariadb),
          new Entry("cutover", MILLION, CutoverPause::new),
          new Entry("incremental", 2 * MILLION, IncrementalScenario::new),
          new Entry("growth", 50 * MILLION, TableSizeScenario::new),
          new Entry("scale-out", 120_000, servers -> new ScaleOut(servers)::workers),
          new Entry("fleet", 10 * MILLION, servers -> new ScaleOut(servers)::oneTable),
          new Entry("crowd", 1_200_000, ConcurrentJobsScenario::new),
          new Entry("chunk-cost", ChunkCost.MAX_CHUNKS, ChunkCost::new),
          new Entry("cdc-bridge", MILLION / 2, servers -> new BridgeRate(servers.rows())::run),
          new Entry("cdc-applier", MILLION / 2, servers -> new ApplierRate(servers.rows())::run),
          new Entry("cdc-lag", 1, servers -> Lag::run),
          new Entry(
              "cdc-memory",
              MILLION,
              servers -> repeats -> new LargeTransaction(servers.rows()).run()),
          new Entry("follow-catch-up", MILLION / 2, servers -> new CatchUp(servers.rows())::run),
          new Entry("follow-lag", 1, servers -> Lag::runFollowing),
          new Entry(
              "follow-memory",
              5 * MILLION,
              servers -> repeats -> new LargeTransaction(servers.rows()).runFollowing()),
          new Entry("mongodb", MILLION, MongoScenario::of),
          new Entry("csv-load", 5 * MILLION, CsvScenarios::load),
          new Entry("csv-export", 2 * MILLION, CsvScenarios::export),
          new Entry("mariadb", 2 * MILLION, MysqlScenarios::mariadb),
          new Entry("kafka", 2 * MILLION, KafkaScenario::of),
          new Entry("to-parquet", 2 * MILLION, ColumnarFiles::toParquet),
          new Entry(
              "from-parquet",
              2 * MILLION,
              servers -> ColumnarFiles.parquet(servers).asSource(servers)),
          new Entry("to-iceberg", 2 * MILLION, IcebergScenario::of),
          new Entry(
              "iceberg-stream",
              10 * MILLION,
              servers -> new IcebergUpdateRate(servers.rows(), servers.folder())::run),
          new Entry("to-orc", 2 * MILLION, servers -> ColumnarFiles.orc(servers).asSink(servers)),
          new Entry(
              "from-orc", 2 * MILLION, servers -> ColumnarFiles.orc(servers).asSource(servers)),
          new Entry("to-s3", 2 * MILLION, servers -> S3Files.csv(servers).asSink(servers)),
          new Entry("from-s3", 2 * MILLION, servers -> S3Files.csv(servers).asSource(servers)),
          new Entry("to-duckdb", 5 * MILLION, DuckDbScenario::of),
          new Entry("h2", MILLION / 2, H2Scenario::of),
          new Entry("api", 2 * MILLION, servers -> new ApiLatency(servers, 2000)),
          new Entry("api-saturated", 2 * MILLION, servers -> new ApiLatency(servers, 0)));

  static List<Entry> named(String name) {
    List<Entry> found =
        ENTRIES.stream().filter(entry -> name.equals(ALL) || entry.name().equals(name)).toList();
    if (found.isEmpty()) {
      throw new CommandFailure(
          "--scenario '" + name + "' is not one of " + String.join(", ", new Scenarios()) + ".");
    }
    return found;
  }

  @Override
  public Iterator<String> iterator() {
    return Stream.concat(Stream.of(ALL), ENTRIES.stream().map(Entry::name)).iterator();
  }
}
