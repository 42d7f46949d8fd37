package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.servers.Database;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.secret.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens what the release left in a sink: a watermark, and a run that was stopped after one of three
 * chunks.
 */
class ReleasedSqliteLedgerTest {

  @TempDir Path folder;
  private Database sink;

  @BeforeEach
  void restore() throws Exception {

    sink = new Database("", "jdbc:sqlite:" + folder.resolve("sink.sqlite"), "", "");
    sink.execute(stored("sink.sql").split(";\n", -1));
  }

  @Test
  void theRunIsResumed() throws Exception {
    assertThat(run("stopped.json").runId()).isEqualTo("a5d6c2e4-5626-4e70-b418-c83173c708e4");

    assertThat(values("stopped")).isEqualTo("new new new new new new");
  }

  @Test
  void theWatermarkHolds() throws Exception {
    run("marked.json");

    assertThat(values("marked")).isEqualTo("old new new");
  }

  private ReplicationResult run(String document) throws IOException {
    try (ReplicationEngine engine =
        new ReplicationEngine(
            new Secrets(Map.of("SINK", sink.url(), "ROWFERRY_DATA_DIR", folder.toString())))) {
      return new LocalReplication(engine, ProgressListener.NONE)
          .run(JobDocuments.parse(stored(document)));
    }
  }

  private String values(String table) throws SQLException {
    try (Connection connection = sink.connect();
        ResultSet row =
            connection
                .createStatement()
                .executeQuery("SELECT group_concat(v, ' ' ORDER BY id) FROM " + table)) {
      row.next();
      return row.getString(1);
    }
  }

  private static String stored(String name) throws IOException {
    return Files.readString(Path.of("src/test/resources/released/0.1", name)).strip();
  }
}
