package io.rowferry.workflows.gate;

/**
 * One workflow's request for connections to a database.
 *
 * @param cap the limit that the requester's job sets; the lowest among the claims applies
 * @param seat whether this is a run's reservation, which is granted in full and never reduced.
 *     Other claims are for extra chunks.
 * @param granted how many connections the requester was last told that it may use
 * @param held how many it may still be using; above {@code granted} until it confirms a reduction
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
