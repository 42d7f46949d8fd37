package io.rowferry.benchmark;

import io.rowferry.servers.Baselines;
import io.rowferry.servers.Folders;
import java.nio.file.Path;
import java.util.Map;

/** PostgreSQL to a new DuckDB file, compared with psql piped into the DuckDB command. */
final class DuckDbScenario {
  private static final String LOAD =
      """
      SET autoinstall_known_extensions = false;
      CREATE TABLE orders AS FROM read_csv('/dev/stdin', header = true, auto_detect = false,
          allow_quoted_nulls = false, columns = {id: 'BIGINT', customer_id: 'INTEGER',
          status: 'TEXT', amount: 'DECIMAL(12,2)', weight: 'DOUBLE', paid: 'BOOLEAN',
          ordered_on: 'DATE', updated_at: 'TIMESTAMP', reference: 'TEXT', note: 'TEXT'})
      """;
  private static final String PRINT =
      "SET autoinstall_known_extensions = false; COPY orders TO '/dev/stdout' (FORMAT csv, HEADER)";

  private DuckDbScenario() {}

  static Scenario of(BenchmarkServers servers) {
    String duckdb = Baselines.duckdb().toString();
    Path file = servers.folder().resolve("sink.duckdb");
    return new PipedFile(
            "DuckDB",
            "jdbc:duckdb:" + file,
            Map.of(),
            "DuckDB",
            new ProcessBuilder(duckdb, file.toString(), "-c", LOAD),
            new ProcessBuilder(duckdb, "-readonly", file.toString(), "-c", PRINT),
            () -> {
              Folders.delete(file);
              Folders.delete(Path.of(file + ".wal"));
            })
        .asSink(servers);
  }
}
