package io.rowferry.cli.submit;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalPathsTest {
  @ParameterizedTest
  @CsvSource({
    "file:a.csv, file:work/a.csv",
    "file:/a.csv, file:/a.csv",
    "file:C:/a.csv, file:C:/a.csv",
    "file:${FOLDER}/a.csv, file:${FOLDER}/a.csv",
    "jdbc:sqlite:a.db, jdbc:sqlite:work/a.db",
    "jdbc:sqlite:file:a.db, jdbc:sqlite:file:work/a.db",
    "jdbc:sqlite:file:/a.db, jdbc:sqlite:file:/a.db",
    "jdbc:sqlite::memory:, jdbc:sqlite::memory:",
    "jdbc:postgresql:shop, jdbc:postgresql:shop",
    "${URL}, ${URL}"
  })
  void onlyARelativePathGetsTheWorkingDirectory(String url, String expected) {
    Job job =
        JobDocuments.parse(
            """
            {"source": {"connect": "%1$s", "table": "t"}, "sink": {"connect": "%1$s"}}
            """
                .formatted(url));

    assertThat(LocalPaths.anchored(job, Path.of("work")).findValuesAsText("connect"))
        .containsExactly(expected, expected);
  }
}
