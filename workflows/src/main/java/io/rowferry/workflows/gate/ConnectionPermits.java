package io.rowferry.workflows.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.replication.QueueType;
import io.rowferry.workflows.replication.WebUiText;
import io.rowferry.workflows.secret.StoreUrl;
import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.failure.ApplicationFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.ChildWorkflowCancellationType;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/** One workflow's claims on its job's databases. Does nothing if the job sets no limit. */
public final class ConnectionPermits implements Grants {
  private final List<Permit> permits = new ArrayList<>();
  private boolean listening;

  private static final class Permit {
    final ConnectionLimit cap;
    final Claim claim;
    final GateWorkflow gate;
    int granted;
    boolean lowered;

    Permit(ConnectionLimit cap, boolean seat, int each) {
      this.cap = cap;
      claim =
          new Claim(
              Workflow.randomUUID().toString(),
              Workflow.getInfo().getWorkflowId(),
              Workflow.getInfo().getRunId(),
              cap.connections(),
              seat,
              each * cap.ends(),
              0,
              0);
      gate = Workflow.newExternalWorkflowStub(GateWorkflow.class, gateOf(cap));
    }

    int chunks() {
      return ConnectionLimit.SEAT_CHUNKS + granted / cap.ends();
    }
  }

  /**
 * Reserves connections at each database, then calls {@code run}. Calls {@code waiting} before each wait.
 */
  public <T> T seated(Job job, Runnable waiting, Supplier<T> run) {
    try {
      for (ConnectionLimit cap : ConnectionLimit.of(job)) {
        waiting.run();
        Permit seat = claim(new Permit(cap, true, ConnectionLimit.SEAT));
        Workflow.await(() -> seat.granted > 0);
      }
      return run.get();
    } finally {
      leave(true);
    }
  }

  /**
 * Asks for connections for more chunks than the reservation covers, while {@code work} runs. No chunk may still be running when the work returns.
 */
  public void widened(Job job, int window, Runnable work) {
    try {
      if (window > ConnectionLimit.SEAT_CHUNKS) {
        ConnectionLimit.of(job)
            .forEach(cap -> claim(new Permit(cap, false, window - ConnectionLimit.SEAT_CHUNKS)));
      }
      work.run();
    } finally {
      leave(false);
    }
  }

  /** How many chunks may be in flight now. */
  public int width(int window) {
    return permits.stream()
        .filter(permit -> !permit.claim.seat())
        .mapToInt(Permit::chunks)
        .reduce(window, Math::min);
  }

  /** Whether a gate has reduced its grant, and this many chunks fit within the new one. */
  public boolean canGiveBack(int inFlight) {
    return permits.stream().anyMatch(permit -> permit.lowered && inFlight <= permit.chunks());
  }

  public void giveBack(int inFlight) {
    for (Permit permit : permits) {
      if (permit.lowered && inFlight <= permit.chunks()) {
        permit.lowered = false;
        tell(() -> permit.gate.cameDown(permit.claim.id()));
      }
    }
  }

  @Override
  public void granted(String claim, int connections) {
    for (Permit permit : permits) {
      if (permit.claim.id().equals(claim)) {
        permit.lowered = connections < permit.granted;
        permit.granted = connections;
      }
    }
  }

  private Permit claim(Permit permit) {
    if (!listening) {
      Workflow.registerListener(this);
      listening = true;
    }
    permits.add(permit);
    while (!tell(() -> permit.gate.claim(permit.claim))) {
      open(permit.cap);
    }
    return permit;
  }

  private void leave(boolean seats) {
    List<Permit> leaving = permits.stream().filter(permit -> permit.claim.seat() == seats).toList();
    permits.removeAll(leaving);
    leaving.forEach(
        permit ->
            Workflow.newDetachedCancellationScope(
                    () -> tell(() -> permit.gate.leave(permit.claim.id())))
                .run());
  }

  /** False if the gate is not running. */
  private static boolean tell(Runnable signal) {
    try {
      signal.run();
      return true;
    } catch (ApplicationFailure absent) {
      return false;
    }
  }

  /** Starts the gate. It does not matter if another run starts it first. */
  private static void open(ConnectionLimit cap) {
    GateWorkflow gate =
        Workflow.newChildWorkflowStub(
            GateWorkflow.class,
            ChildWorkflowOptions.newBuilder()
                .setWorkflowId(gateOf(cap))
                .setTaskQueue(QueueType.JOBS.shared())
                .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_ABANDON)
                .setCancellationType(ChildWorkflowCancellationType.ABANDON)
                .build());
    Workflow.newDetachedCancellationScope(() -> Async.procedure(gate::keep, List.<Claim>of()))
        .run();
    var unused = Workflow.getWorkflowExecution(gate).getFailure();
  }

  private static String gateOf(ConnectionLimit cap) {
    // Workflow ids are visible, so hide the URL's secrets. Older runs must keep their original ids.
    String place = StoreUrl.ofPlace(cap.database()).place();
    boolean hides =
        !place.equals(cap.database())
            && Workflow.getVersion("parsed-address", Workflow.DEFAULT_VERSION, 1) == 1;
    String label = WebUiText.summary(hides ? place : cap.database());
    return "connections-"
        + label
        + (label.equals(cap.database())
            ? ""
            : UUID.nameUUIDFromBytes(cap.database().getBytes(UTF_8)));
  }
}
