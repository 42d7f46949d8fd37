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
    final ConnectionLimit limit;
    final Claim claim;
    final GateWorkflow gate;
    int granted;
    boolean reduced;

    Permit(ConnectionLimit limit, boolean reservation, int each) {
      this.limit = limit;
      claim =
          new Claim(
              Workflow.randomUUID().toString(),
              Workflow.getInfo().getWorkflowId(),
              Workflow.getInfo().getRunId(),
              limit.connections(),
              reservation,
              each * limit.ends(),
              0,
              0);
      gate = Workflow.newExternalWorkflowStub(GateWorkflow.class, gateId(limit));
    }

    int chunks() {
      return ConnectionLimit.RESERVED_CHUNKS + granted / limit.ends();
    }
  }

  /**
   * Reserves connections at each database, then calls {@code run}. Calls {@code waiting} before
   * each wait.
   */
  public <T> T withReservation(Job job, Runnable waiting, Supplier<T> run) {
    try {
      for (ConnectionLimit limit : ConnectionLimit.of(job)) {
        waiting.run();
        Permit reservation = claim(new Permit(limit, true, ConnectionLimit.RESERVED_CONNECTIONS));
        Workflow.await(() -> reservation.granted > 0);
      }
      return run.get();
    } finally {
      leave(true);
    }
  }

  /**
   * Asks for connections for more chunks than the reservation covers, while {@code work} runs. No
   * chunk may still be running when the work returns.
   */
  public void withExtraChunks(Job job, int window, Runnable work) {
    try {
      if (window > ConnectionLimit.RESERVED_CHUNKS) {
        ConnectionLimit.of(job)
            .forEach(
                limit -> claim(new Permit(limit, false, window - ConnectionLimit.RESERVED_CHUNKS)));
      }
      work.run();
    } finally {
      leave(false);
    }
  }

  /** How many chunks may be in flight now. */
  public int allowedChunks(int window) {
    return permits.stream()
        .filter(permit -> !permit.claim.seat())
        .mapToInt(Permit::chunks)
        .reduce(window, Math::min);
  }

  /** Whether a gate has reduced its grant, and this many chunks fit within the new one. */
  public boolean canConfirmReduction(int inFlight) {
    return permits.stream().anyMatch(permit -> permit.reduced && inFlight <= permit.chunks());
  }

  public void confirmReductions(int inFlight) {
    for (Permit permit : permits) {
      if (permit.reduced && inFlight <= permit.chunks()) {
        permit.reduced = false;
        trySignal(() -> permit.gate.cameDown(permit.claim.id()));
      }
    }
  }

  @Override
  public void granted(String claim, int connections) {
    for (Permit permit : permits) {
      if (permit.claim.id().equals(claim)) {
        permit.reduced = connections < permit.granted;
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
    while (!trySignal(() -> permit.gate.claim(permit.claim))) {
      startGate(permit.limit);
    }
    return permit;
  }

  private void leave(boolean reservations) {
    List<Permit> leaving =
        permits.stream().filter(permit -> permit.claim.seat() == reservations).toList();
    permits.removeAll(leaving);
    leaving.forEach(
        permit ->
            Workflow.newDetachedCancellationScope(
                    () -> trySignal(() -> permit.gate.leave(permit.claim.id())))
                .run());
  }

  /** False if the gate is not running. */
  private static boolean trySignal(Runnable signal) {
    try {
      signal.run();
      return true;
    } catch (ApplicationFailure absent) {
      return false;
    }
  }

  /** Starts the gate. It does not matter if another run starts it first. */
  private static void startGate(ConnectionLimit limit) {
    GateWorkflow gate =
        Workflow.newChildWorkflowStub(
            GateWorkflow.class,
            ChildWorkflowOptions.newBuilder()
                .setWorkflowId(gateId(limit))
                .setTaskQueue(QueueType.JOBS.shared())
                .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_ABANDON)
                .setCancellationType(ChildWorkflowCancellationType.ABANDON)
                .build());
    Workflow.newDetachedCancellationScope(() -> Async.procedure(gate::keep, List.<Claim>of()))
        .run();
    var unused = Workflow.getWorkflowExecution(gate).getFailure();
  }

  private static String gateId(ConnectionLimit limit) {
    // Workflow ids are visible, so hide the URL's secrets. Older runs must keep their original ids.
    String place = StoreUrl.ofPlace(limit.database()).place();
    boolean hides =
        !place.equals(limit.database())
            && Workflow.getVersion("parsed-address", Workflow.DEFAULT_VERSION, 1) == 1;
    String label = WebUiText.summary(hides ? place : limit.database());
    return "connections-"
        + label
        + (label.equals(limit.database())
            ? ""
            : UUID.nameUUIDFromBytes(limit.database().getBytes(UTF_8)));
  }
}
