package io.rowferry.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.job.JsonDocuments;
import io.rowferry.workflows.secret.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Job documents and a sealed secret, as users stored them with a release. */
class ReleasedDocumentsTest {
  private static final Path STORED = Path.of("src/test/resources/released/0.1");

  @Test
  void everySettingIsStillRead() throws IOException {
    JsonNode documents = JsonDocuments.tree(Files.readString(STORED.resolve("jobs.json")));

    assertThat(documents)
        .hasSize(3)
        .allSatisfy(
            document ->
                assertHolds(JsonDocuments.writeWhole(JobDocuments.parse(document)), document, ""));
  }

  @Test
  void aSealedSecretOpens() throws IOException {
    assertThat(
            new Secrets(Map.of("ROWFERRY_SECRET_KEY", "k".repeat(32)))
                .resolve(Files.readString(STORED.resolve("sealed.txt")).strip()))
        .isEqualTo("planted");
  }

  private static void assertHolds(JsonNode read, JsonNode stored, String path) {
    if (stored.isObject()) {
      stored.forEachEntry((name, value) -> assertHolds(read.path(name), value, path + "/" + name));
    } else if (stored.isArray()) {
      assertThat(read).as(path).hasSameSizeAs(stored);
      IntStream.range(0, stored.size())
          .forEach(item -> assertHolds(read.get(item), stored.get(item), path + "/" + item));
    } else {
      assertThat(read.toString()).as(path).isEqualTo(stored.toString());
    }
  }
}
