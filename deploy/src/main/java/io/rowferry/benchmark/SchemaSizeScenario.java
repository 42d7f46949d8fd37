package io.rowferry.benchmark;

import static java.util.stream.Collectors.joining;

import io.rowferry.cli.copy.NumberFormats;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Migrates a schema with a tenth of the tables, and then one with all of them. The scenario's size
 * is the number of tables. Each has a key, a default, an index and ten rows.
 */
record SchemaSizeScenario(
    BenchmarkServers servers, String engine, Function<BenchmarkServers, Source> sources)
    implements Measurement {
  private static final int TABLES_PER_SCRIPT = 100;

  private static final String TABLE =
      """
      CREATE TABLE t%1$d (id integer PRIMARY KEY, v integer NOT NULL DEFAULT 0, note varchar(20));
      CREATE INDEX t%1$d_v ON t%1$d (v);
      INSERT INTO t%1$d SELECT id, %1$d, 'note' FROM (SELECT 1 AS id%2$s) ids;
      """;

  private static final String MORE_IDS =
      IntStream.rangeClosed(2, 10).mapToObj(id -> " UNION SELECT " + id).collect(joining());

  /** Adds up id times v over every table that has its second index. */
  private static final String CHECKSUM =
      """
      SELECT sum((xpath('/row/s/text()', query_to_xml(
        format('SELECT sum(id * v) AS s FROM %I', tablename), false, true, '')))[1]::text::bigint)
      FROM pg_indexes WHERE schemaname = 'public' AND indexdef LIKE '%(v)'""";

  /** An empty database, and a way to run a script in it. */
  record Source(ScenarioEndpoint endpoint, Consumer<String> scripts) {}

  static SchemaSizeScenario fromPostgres(BenchmarkServers servers) {
    return new SchemaSizeScenario(
        servers,
        "PostgreSQL",
        own -> {
          PostgresTable source = PostgresTable.create(own.postgres("source"), "");
          return new Source(source, source::run);
        });
  }

  static SchemaSizeScenario fromMariadb(BenchmarkServers servers) {
    return new SchemaSizeScenario(
        servers,
        "MariaDB",
        own -> {
          MysqlTable source = MysqlTable.inMariadb(own);
          source.run("DROP TABLE orders");
          return new Source(source, source::run);
        });
  }

  @Override
  public void run(int repeats) {
    int all = Math.toIntExact(servers.rows());
    for (int tables : List.of(Math.max(1, all / 10), all)) {
      scenario(tables).run(repeats);
    }
  }

  private Scenario scenario(int tables) {
    Source source = sources.apply(servers);
    for (int first = 1; first <= tables; first += TABLES_PER_SCRIPT) {
      source
          .scripts()
          .accept(
              IntStream.range(first, Math.min(tables + 1, first + TABLES_PER_SCRIPT))
                  .mapToObj(number -> TABLE.formatted(number, MORE_IDS))
                  .collect(joining()));
    }
    long sum = 55L * tables * (tables + 1) / 2;
    PostgresTable sink = PostgresTable.create(servers.postgres("sink"), "");
    return new Scenario(
        "Migrating %s to PostgreSQL: %s".formatted(engine, NumberFormats.count(tables, "table")),
        new EndpointVariant(source.endpoint().database(), () -> String.valueOf(sum), () -> {}),
        new EndpointVariant(sink.database(), () -> sink.run(CHECKSUM), sink::dropEverything),
        List.of(servers.migration(source.endpoint(), sink)));
  }
}
