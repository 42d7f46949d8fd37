package io.rowferry.workflows.migration;

/**
 * A privilege that an account lacks.
 *
 * @param side {@code source} or {@code target}
 * @param blocking whether a migration is refused without it
 */
public record PrivilegeProblem(String side, String problem, String remedy, boolean blocking) {}
