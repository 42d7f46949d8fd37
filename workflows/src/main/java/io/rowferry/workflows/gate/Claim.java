package io.rowferry.workflows.gate;

/**
 * What one workflow asks of a database's gate.
 *
 * @param cap as the claimant's job has it; the lowest holds
 * @param seat whether it is for a run as a whole, and so is granted in full and never taken back
 * @param granted what the claimant has last been told
 * @param held more than that, until it says that it has come down
 */
public record Claim(
    String id,
    String workflowId,
    String runId,
    int cap,
    boolean seat,
    int wanted,
    int granted,
    int held) {
  Claim with(int newGrant, int newHold) {
    return new Claim(id, workflowId, runId, cap, seat, wanted, newGrant, newHold);
  }
}
