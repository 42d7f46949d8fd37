package io.rowferry.connectors.file.s3;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.StepFailure;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Adding rows to an object that another program writes to as well. */
class S3AppendTest {
  private static final String OLD = "id,s\n0,old\n";
  private static final String OURS = "1,ours\n";
  private static final String THEIRS = "9,theirs\n";

  private final TestBucket bucket = new TestBucket();
  private final WatchingProxy proxy = new WatchingProxy(URI.create(bucket.url("")).getPort());
  private final Copy append =
      Copy.to(
              SQLITE
                  .create()
                  .run("CREATE TABLE t(id int, s text)", "INSERT INTO t VALUES (1, 'ours')"),
              "s3://" + proxy.address() + "/" + bucket.name + "/t.csv",
              "t")
          .with("sink.parameters", bucket.parameters())
          .with("mode", "append");

  S3AppendTest() throws IOException {}

  @AfterEach
  void close() throws IOException {
    proxy.close();
  }

  /** The larger object is written in parts. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1_000_000})
  void aChangeJustBeforeTheFinalWriteIsKept(int moreRows) {
    String old = OLD + "0,old\n".repeat(moreRows);
    bucket.put("t.csv", old);
    changeBeforeFinalWrite(old + THEIRS);

    append.run();

    String text = bucket.text("t.csv");
    assertThat(text.startsWith(old)).isTrue();
    assertThat(text.substring(old.length())).isEqualTo(THEIRS + OURS);
    assertThat(bucket.keys()).containsExactly("t.csv");
    assertThat(bucket.uploads("t.csv")).isEmpty();
  }

  @Test
  void soIsAnObjectThatAppearsJustThen() {
    changeBeforeFinalWrite(OLD);

    append.run();

    assertThat(bucket.text("t.csv").lines()).containsExactly("id,s", "0,old", "1,ours");
  }

  @Test
  void aResumeFindsItsRowsBeforeThoseOfAnotherWriter() {
    dieJustAfterFinalWrite();
    bucket.put("t.csv", OLD + OURS + THEIRS);

    append.with("resume", true).run();

    assertThat(bucket.text("t.csv")).isEqualTo(OLD + OURS + THEIRS);
    assertThat(bucket.keys()).containsExactly("t.csv");
  }

  @Test
  void aResumeThatCannotTellAddsNothingAndSaysWhatToCheck() {
    dieJustAfterFinalWrite();
    String sorted = "id,s\n" + THEIRS + OURS + "0,old\n";
    bucket.put("t.csv", sorted);

    for (int resume = 0; resume < 2; resume++) {
      assertThat(append.with("resume", true).failure())
          .contains("Look for the rows in the file", "would add them twice");
    }

    assertThat(bucket.text("t.csv")).isEqualTo(sorted);
  }

  private void changeBeforeFinalWrite(String text) {
    AtomicBoolean changed = new AtomicBoolean();
    proxy.watch(
        sent -> {
          if (isFinalWrite(sent) && !changed.getAndSet(true)) {
            bucket.put("t.csv", text);
          }
          return true;
        });
  }

  private void dieJustAfterFinalWrite() {
    bucket.put("t.csv", OLD);
    AtomicBoolean written = new AtomicBoolean();
    try (ManualRun run = new ManualRun(append)) {
      run.copy(0).killHolder();
      proxy.watch(
          sent -> {
            written.compareAndSet(false, isFinalWrite(sent));
            return !written.get() || !sent.startsWith("DELETE ");
          });
      assertThatThrownBy(() -> run.steps().publish(run.run())).isInstanceOf(StepFailure.class);
      proxy.watch(sent -> true);
      run.steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    assertThat(bucket.text("t.csv")).isEqualTo(OLD + OURS);
  }

  private boolean isFinalWrite(String sent) {
    String object = " /" + bucket.name + "/t.csv";
    return sent.startsWith("PUT" + object + " ") || sent.startsWith("POST" + object + "?uploadId");
  }
}
