package io.rowferry.testkit.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.activities.step.Attempt;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.TestStore;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What release 0.1 left in a sink: a watermark of each kind, and a run in each mode that was
 * interrupted after the first two chunks of each table. The source is in the same kind of store.
 */
public abstract class ReleasedLedgerContract<P extends TestStore> {
  protected static final String SOURCE = "released_source";
  protected static final String SINK = "released_sink";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> MODES =
      List.of("complete", "complete-atomic", "incremental", "append");

  private final String store;
  private JsonNode recorded;
  private P source;
  private P sink;

  protected ReleasedLedgerContract(String store) {
    this.store = store;
  }

  /** The server's host and port. */
  protected abstract String address();

  /**
   * Recreates the database from a recording, after applying {@code readdress} to the recording's
   * text.
   */
  protected abstract P restore(String database, String recording, UnaryOperator<String> readdress)
      throws IOException;

  protected abstract List<String> rows(P store, String table);

  protected abstract List<String> tables(P store);

  protected abstract List<String> indexes(P store, String table);

  /**
   * Whether the keyless table was split by physical position, which is not valid in a new snapshot.
   */
  protected boolean keylessStartsOver() {
    return false;
  }

  @BeforeEach
  void restoreBothEnds() throws IOException {
    recorded = JSON.readTree(stored("jobs.json"));
    source = restore(SOURCE, "source", UnaryOperator.identity());
    sink = restore(SINK, "sink", this::readdress);
  }

  @Test
  void aRunInEachModeIsResumedWithItsFinishedChunks() {
    List<String> appendedTo = rows(sink, "by_time");
    for (String mode : MODES) {
      JsonNode was = recorded.path("jobs").path(mode);
      List<RunOutline> outlines = new ArrayList<>();
      List<String> copied = new CopyOnWriteArrayList<>();

      ReplicationResult result =
          run(
              job(mode, true),
              new ProgressListener() {
                @Override
                public void planned(RunOutline outline) {
                  outlines.add(outline);
                }

                @Override
                public void copied(TaskPage.Task task, WorkTotals tally) {
                  copied.add(task.label());
                }
              });

      assertThat(result.runId()).isEqualTo(was.path("run").asText());
      assertThat(outlines.get(0).done().chunks()).isEqualTo(was.path("finishedChunks").asLong());
      assertThat(copied)
          .filteredOn(label -> !(keylessStartsOver() && label.contains("keyless")))
          .isNotEmpty()
          .noneMatch(label -> label.matches(".* [12]/\\d"));
    }
    assertCopied(appendedTo);
  }

  @Test
  void aNewRunInEachModeTakesOver() {
    List<String> appendedTo = rows(sink, "by_time");
    for (String mode : MODES) {
      assertThat(run(job(mode, false), ProgressListener.NONE).runId())
          .isNotEqualTo(recorded.path("jobs").path(mode).path("run").asText());
    }
    assertCopied(appendedTo);
  }

  @Test
  void aCleanupEndsTheRunsAndKeepsTheWatermarks() {
    try (ReplicationEngine engine = Copy.engine()) {
      engine.cleanup(job("complete", false).sink(), new Attempt());
    }

    assertThat(sink.leftovers()).isEmpty();
    assertThat(tables(sink)).doesNotContain("by_uuid");
    assertThat(indexes(sink, "by_integer")).contains("by_value");
    assertThat(rows(sink, "by_integer")).isEqualTo(rows(source, "by_integer").subList(0, 4));
    for (String staged : List.of("by_text", "by_pair", "by_time")) {
      assertThat(rows(sink, staged)).singleElement().asString().contains("old");
    }
    assertWatermarksHold();
  }

  /** Each table's first row is far below its watermark, the second at it, and the third is new. */
  private void assertWatermarksHold() {
    List<String> marked = tables(source).stream().filter(name -> name.startsWith("mark_")).toList();

    run(job("watermarks", false), ProgressListener.NONE);

    assertThat(marked).hasSizeGreaterThanOrEqualTo(3);
    for (String table : marked) {
      List<String> now = rows(source, table);
      assertThat(rows(sink, table))
          .containsExactly(now.get(0).replace("new", "old"), now.get(1), now.get(2));
    }
  }

  private void assertCopied(List<String> appendedTo) {
    for (String table : List.of("by_integer", "keyless", "by_uuid", "by_text", "by_pair")) {
      assertThat(rows(sink, table)).as(table).hasSize(6).isEqualTo(rows(source, table));
    }
    List<String> both = new ArrayList<>(appendedTo);
    both.addAll(rows(source, "by_time"));
    assertThat(rows(sink, "by_time")).hasSize(7).isEqualTo(both);
    assertThat(indexes(sink, "by_integer")).contains("by_value");
    assertThat(sink.leftovers()).isEmpty();
  }

  private Job job(String name, boolean resume) {
    ObjectNode document = recorded.path("jobs").path(name).path("document").deepCopy();
    document.withObjectProperty("source").setAll(JSON.<ObjectNode>valueToTree(source.endpoint()));
    document.withObjectProperty("sink").setAll(JSON.<ObjectNode>valueToTree(sink.endpoint()));
    return JobDocuments.parse(document.put("resume", resume));
  }

  private static ReplicationResult run(Job job, ProgressListener listener) {
    try (ReplicationEngine engine = Copy.engine()) {
      return new LocalReplication(engine, listener).run(job);
    }
  }

  /**
   * The ledger identifies a job and a watermark by the digest of a text that includes the source's
   * port. The recording lists those texts, so each digest can be recomputed for this server's port.
   */
  private String readdress(String ledger) {
    String moved = ledger;
    for (JsonNode text : recorded.path("digested")) {
      String was = digest(text.asText());
      String now = digest(text.asText().replace(recorded.path("address").asText(), address()));
      moved = moved.replace(was, now).replace(digest(was), digest(now));
    }
    return moved;
  }

  /** This is the release's digest function. It must not change when the product's does. */
  private static String digest(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 32);
  }

  protected final String stored(String name) throws IOException {
    return Files.readString(Path.of("src/test/resources/released/0.1", store, name));
  }
}
