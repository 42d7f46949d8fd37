package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.connectors.file.TestFolder;
import io.rowferry.connectors.file.s3.TestBucket;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestStore;
import io.rowferry.workflows.run.ReplicationResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.core.sync.RequestBody;

/**
 * The parts and the journal that a release left beside a file. Each run had three chunks, and was
 * stopped after one, or killed just after it had moved the file into place. A fixture has a line
 * for each file: its path, and its bytes in Base64.
 */
class ReleasedFilePartsTest {
  /**
   * The ledger identifies a source by its address, so this address must not vary between machines.
   */
  private static final TestStore SOURCE =
      new TestStore() {
        @Override
        public Map<String, Object> endpoint() {
          return Map.of(
              "connect",
              "jdbc:h2:mem:/released;DB_CLOSE_DELAY=-1;INIT=RUNSCRIPT FROM 'src/test/resources/released/0.1/source.sql'",
              "user",
              "sa");
        }

        @Override
        public List<String> leftovers() {
          return List.of();
        }
      };

  private static final String NEW_ROWS = "1|new 2|new 3|new 4|new 5|new 6|new";

  /**
   * The ledger also identifies a job by its sink's path. Only in a bucket is that path the same on
   * every machine.
   */
  @ParameterizedTest
  @CsvSource({
    "csv-replace, t.csv, complete, " + NEW_ROWS,
    "csv-append, t.csv, append, 0|old " + NEW_ROWS,
    "csv-append-moved, t.csv, append, 0|old " + NEW_ROWS,
    "parquet-replace, t.parquet, complete, " + NEW_ROWS
  })
  void theRunIsResumed(String fixture, String file, String mode, String rows) throws IOException {
    TestBucket bucket = new TestBucket();
    restore(
        fixture,
        (path, bytes) ->
            bucket.client.putObject(
                put -> put.bucket(bucket.name).key(path), RequestBody.fromBytes(bytes)));

    ReplicationResult result = copy(bucket.at(file), mode).with("resume", true).run();

    assertThat(result.runId()).isEqualTo(fixture);
    assertThat(rowsOf(bucket.at(file))).isEqualTo(rows);
    assertThat(bucket.keys()).containsExactly(file);
  }

  @ParameterizedTest
  @CsvSource({"csv-replace, t.csv", "csv-append, t.csv", "parquet-replace, t.parquet"})
  void cleanupRemovesThePartsAndKeepsTheOldFile(String fixture, String file) throws IOException {
    TestFolder folder = restore(fixture);

    try (ReplicationEngine engine = Copy.engine()) {
      engine.cleanup(copy(folder.file(file), "complete").job().sink(), new Attempt());
    }

    assertThat(rowsOf(folder.file(file))).isEqualTo("0|old");
    assertThat(folder.contents()).containsExactly(file);
  }

  @ParameterizedTest
  @CsvSource({
    "csv-append, t.csv, append, 0|old " + NEW_ROWS,
    "parquet-replace, t.parquet, complete, " + NEW_ROWS
  })
  void aNewRunTakesOver(String fixture, String file, String mode, String rows) throws IOException {
    TestFolder folder = restore(fixture);

    copy(folder.file(file), mode).run();

    assertThat(rowsOf(folder.file(file))).isEqualTo(rows);
    assertThat(folder.contents()).containsExactly(file);
  }

  private static Copy copy(TestStore sink, String mode) {
    return Copy.of(SOURCE, sink, "stopped").with("chunkRows", 2).with("mode", mode);
  }

  private static String rowsOf(TestStore file) {
    Db back = SqlEngine.SQLITE.create();
    Copy.of(file, back).run();
    return String.join(" ", back.all("t"));
  }

  private static TestFolder restore(String fixture) throws IOException {
    TestFolder folder = TestFolder.create();
    restore(fixture, (path, bytes) -> folder.file(path).write(bytes));
    return folder;
  }

  private static void restore(String fixture, BiConsumer<String, byte[]> files) throws IOException {
    for (String line :
        Files.readAllLines(Path.of("src/test/resources/released/0.1/files", fixture + ".txt"))) {
      String[] words = line.split(" ", 2);
      files.accept(words[0], Base64.getDecoder().decode(words[1]));
    }
  }
}
