package io.rowferry.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.activities.local.LocalVerification;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.activities.step.Attempt;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.secret.Secrets;
import io.rowferry.workflows.verify.VerificationResult;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** A job between two test databases, run in-process. */
public final class Copy {
  public static final Path DATA_DIRECTORY = Path.of("target", "data", UUID.randomUUID().toString());

  private static final ObjectMapper JSON = new ObjectMapper();

  private final ObjectNode document = JSON.createObjectNode();
  private UnaryOperator<String> lowerCaseNames = UnaryOperator.identity();

  private Copy(Map<String, Object> source, Map<String, Object> sink) {
    document.set("source", JSON.valueToTree(source));
    document.set("sink", JSON.valueToTree(sink));
  }

  public static Copy of(TestStore source, TestStore sink) {
    Copy copy = new Copy(source.endpoint(), sink.endpoint());
    copy.lowerCaseNames = text -> source.lowerCaseNames(sink.lowerCaseNames(text));
    return copy;
  }

  public static Copy of(TestStore source, TestStore sink, String table) {
    return of(source, sink).with("source.table", table);
  }

  /** A job whose sink is given only by its URL. */
  public static Copy to(TestStore source, String url, String table) {
    return new Copy(source.endpoint(), Map.of("connect", url)).with("source.table", table);
  }

  public static ReplicationEngine engine() {
    return new ReplicationEngine(
        new Secrets(Map.of("ROWFERRY_DATA_DIR", DATA_DIRECTORY.toString())));
  }

  /** Sets a field of the document, such as {@code sink.table}. */
  public Copy with(String field, Object value) {
    int dot = field.indexOf('.');
    (dot < 0 ? document : document.withObjectProperty(field.substring(0, dot)))
        .set(field.substring(dot + 1), JSON.valueToTree(value));
    return this;
  }

  public Job job() {
    return JobDocuments.parse(document);
  }

  public ReplicationResult run() {
    try (ReplicationEngine engine = engine()) {
      return new LocalReplication(engine, ProgressListener.NONE).run(job());
    }
  }

  /** Runs with {@code verify}, which must find both sides equal. */
  public void runVerified() {
    assertThat(requireNonNull(with("verify", true).run().verification()).equal()).isTrue();
  }

  /** Runs the job, which must fail, and returns the failure's message. */
  public String failure() {
    try {
      throw new AssertionError("The run succeeded: " + run());
    } catch (StepFailure failure) {
      assertThat(failure.getMessage()).doesNotContain("Unexpected error");
      return lowerCaseNames.apply(failure.getMessage());
    }
  }

  public VerificationResult verify() {
    try (ReplicationEngine engine = engine()) {
      return new LocalVerification(engine, ProgressListener.NONE).run(job());
    }
  }

  public PlanReport plan() {
    try (ReplicationEngine engine = engine()) {
      return engine.plan(job(), new Attempt());
    }
  }
}
