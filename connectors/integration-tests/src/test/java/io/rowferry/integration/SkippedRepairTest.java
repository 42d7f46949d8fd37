package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.workflows.verify.VerificationResult;
import org.junit.jupiter.api.Test;

class SkippedRepairTest {
  @Test
  void anIncrementalRepairSaysThatTheSinkRepeatsAKeyAndChangesNothing() {
    Db source =
        SqlEngine.POSTGRES.create(
            "CREATE TABLE t(id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (7, 'a')");
    Db sink =
        SqlEngine.POSTGRES.create(
            "CREATE TABLE t(id int, v text)", "INSERT INTO t VALUES (7, 'a'), (7, 'b')");

    VerificationResult result =
        Copy.of(source, sink, "t")
            .with("mode", "incremental")
            .with("incremental.deleteMissing", true)
            .with("repair", true)
            .verify();

    assertThat(result.equal()).isFalse();
    assertThat(result.repair().warnings())
        .anyMatch(text -> text.contains("occurs in several rows"));
    assertThat(sink.all("t")).containsExactlyInAnyOrder("7|a", "7|b");
  }
}
