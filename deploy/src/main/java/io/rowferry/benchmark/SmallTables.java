package io.rowferry.benchmark;

import io.rowferry.cli.copy.NumberFormats;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Many small tables with their keys, from PostgreSQL into an empty database. */
final class SmallTables {
  private static final int TABLES = 300;

  private static final String SPREAD =
      """
      DO $$BEGIN
        FOR n IN 1..%d LOOP
          EXECUTE format('CREATE TABLE t%%s (LIKE orders INCLUDING ALL)', n);
          EXECUTE format('INSERT INTO t%%s SELECT * FROM orders WHERE id %%%% %1$d = %%s', n, n - 1);
        END LOOP;
        DROP TABLE orders;
      END$$"""
          .formatted(TABLES);

  /** Of each table's name, key and rows. */
  private static final String CHECKSUM =
      """
      SELECT count(*), md5(string_agg(indexdef || query_to_xml(
        format('SELECT count(*), sum(hashtextextended(t::text, 0)) FROM %I t', tablename), true, true, ''), '' ORDER BY tablename))
      FROM pg_indexes WHERE schemaname = 'public' AND tablename <> 'rowferry_ledger'""";

  private SmallTables() {}

  static Scenario of(BenchmarkServers servers) {
    PostgresTable source =
        OrdersDataset.filled(servers.postgres("source"), TABLES * servers.rows());
    Stream.of(SPREAD, "VACUUM (FREEZE, ANALYZE)", "CHECKPOINT").forEach(source::run);
    PostgresTable sink = PostgresTable.create(servers.postgres("sink"), "");
    Path job =
        servers.jobFile(
            source, sink, document -> document.withObject("/source").put("tables", "*"));
    return new Scenario(
        "PostgreSQL to PostgreSQL: %d tables of %s into an empty database, %d at once"
            .formatted(TABLES, NumberFormats.count(servers.rows(), "row"), servers.jobs()),
        whole(source),
        whole(sink),
        List.of(
            Contender.piped("pg_dump | psql", List.of(source.dumpInto(sink))),
            servers.commandLine(job),
            servers.worker(job)));
  }

  private static ScenarioEndpoint whole(PostgresTable any) {
    return new EndpointVariant(
        any.database(),
        () -> any.run(CHECKSUM),
        () ->
            Stream.of("DROP SCHEMA public CASCADE", "CREATE SCHEMA public", "VACUUM", "CHECKPOINT")
                .forEach(any::run));
  }
}
