package io.rowferry.workflows.replication;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rowferry.servers.TestServers;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.VerificationPlan;
import io.rowferry.workflows.run.VerificationSteps;
import io.rowferry.workflows.run.WorkTotals;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.Difference;
import io.rowferry.workflows.verify.Repair;
import io.rowferry.workflows.verify.TableDifferences;
import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.activity.Activity;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.CanceledFailure;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Writes its workflow histories to target/histories. New fixtures for {@link ReplayTest} are copied
 * from there.
 */
@Timeout(120)
class VerificationWorkflowTest {
  private static final String JOB =
      """
      {"source": {"connect": "jdbc:postgresql://source/shop", "tables": ["*"]},
       "sink": {"connect": "jdbc:postgresql://sink/shop"}, "repair": true}
      """;

  private final ScriptedSteps copy = new ScriptedSteps();
  private final TwoShares steps = new TwoShares();
  private WorkflowClient client;
  private WorkerFactory factory;

  /** The first share is equal, and the second lacks a row of {@code orders}. */
  static final class TwoShares implements VerificationSteps {
    final List<String> calls = new CopyOnWriteArrayList<>();
    final CountDownLatch stuck = new CountDownLatch(1);
    volatile boolean endless;

    @Override
    public VerificationPlan survey(Run run, int mostShares) {
      return new VerificationPlan(
          new RunOutline(run.id(), 2, 2, 2, 30, 1, WorkTotals.NONE, false, List.of()),
          List.of(
              new VerificationPlan.TableRange("", "orders"),
              new VerificationPlan.TableRange("orders", null)));
    }

    @Override
    public Comparison compare(Run run, VerificationPlan.TableRange share) {
      calls.add("compare " + share.first());
      if (!share.holds("orders")) {
        return Comparison.ofEqual(10, 10);
      }
      while (endless) {
        stuck.countDown();
        Activity.getExecutionContext().heartbeat(Heartbeat.NONE);
        LockSupport.parkNanos(100_000_000);
      }
      return Comparison.of(
          new TableDifferences(
              "orders",
              "orders",
              null,
              List.of("id"),
              20,
              19,
              Counts.one(Difference.Kind.MISSING),
              List.of(new Difference(Difference.Kind.MISSING, "id=7", List.of()))));
    }

    @Override
    public Repair repair(Run run, List<String> tables) {
      calls.add("repair " + tables);
      return new Repair(1, 0, 0, Comparison.ofEqual(20, 20), List.of());
    }
  }

  @BeforeEach
  void startWorker() {
    client =
        WorkflowClient.newInstance(
            WorkflowServiceStubs.newServiceStubs(
                WorkflowServiceStubsOptions.newBuilder()
                    .setTarget(TestServers.temporal().address())
                    .build()),
            WorkflowClientOptions.newBuilder().setIdentity("worker").build());
    factory = WorkerFactory.newInstance(client);
    WorkerOptions options =
        WorkerOptions.newBuilder()
            .setMaxHeartbeatThrottleInterval(Duration.ofMillis(200))
            .setDefaultDeadlockDetectionTimeout(8000)
            .build();
    for (QueueType queue : QueueType.values()) {
      factory.newWorker(queue.shared(), options).registerActivitiesImplementations(copy, steps);
    }
    factory
        .getWorker(QueueType.JOBS.shared())
        .registerWorkflowImplementationTypes(
            VerificationWorkflowImpl.class,
            ReplicationWorkflowImpl.class,
            ChunksWorkflowImpl.class);
    factory.start();
  }

  @AfterEach
  void stopWorker() {
    if (factory != null) {
      factory.shutdownNow();
      client.getWorkflowServiceStubs().shutdownNow();
    }
  }

  @Test
  void addsUpTheSharesAndRepairsOnlyTheTablesThatDiffer() throws IOException {
    VerificationResult result =
        start(VerificationWorkflow.TYPE, "verification-repaired")
            .getResult(VerificationResult.class);

    assertThat(steps.calls).containsExactly("compare ", "compare orders", "repair [orders]");
    assertThat(result.equal()).isTrue();
    assertThat(result.found().sourceRows()).isEqualTo(30);
    assertThat(result.found().differing().get(0).listed())
        .map(Difference::key)
        .containsExactly("id=7");
    record("verification-repaired");
  }

  @Test
  void showsItsProgressAndACancellationStopsItBeforeTheRepair() throws Exception {
    steps.endless = true;
    WorkflowStub run = start(VerificationWorkflow.TYPE, "verification-cancelled");
    steps.stuck.await();
    assertThat(run.query("progress", Progress.class).done()).isEqualTo(new WorkTotals(1, 10, 0, 0));

    run.cancel();

    assertThatThrownBy(() -> run.getResult(Void.class)).hasCauseInstanceOf(CanceledFailure.class);
    assertThat(steps.calls).containsExactly("compare ", "compare orders");
    record("verification-cancelled");
  }

  @Test
  void aReplicationVerifiesWhenItsCopyIsFinished() throws IOException {
    ReplicationResult result =
        start(ReplicationWorkflow.TYPE, "verified-parent").getResult(ReplicationResult.class);

    assertThat(copy.endings).containsExactly("finished");
    assertThat(result.rows()).isEqualTo(120);
    assertThat(requireNonNull(result.verification()).found().counts().missing()).isEqualTo(1);
    record("verified-parent");
  }

  private WorkflowStub start(String type, String id) throws IOException {
    WorkflowStub run =
        client.newUntypedWorkflowStub(
            type,
            WorkflowOptions.newBuilder()
                .setWorkflowId(id)
                .setTaskQueue(QueueType.JOBS.shared())
                .build());
    run.start(new ObjectMapper().readTree(JOB));
    return run;
  }

  private void record(String id) throws IOException {
    Files.writeString(
        Files.createDirectories(Path.of("target", "histories")).resolve(id + ".json"),
        client.fetchHistory(id).toJson(false));
  }
}
