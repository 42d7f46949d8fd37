package io.rowferry.workflows.migration;

import org.jspecify.annotations.Nullable;

/**
 * Values of the source that the target would refuse.
 *
 * @param exampleKey the key of one such row; null if the table has no key
 * @param remedy the setting or the change that handles them, as a sentence
 * @param blocking whether the load would fail, so that a migration is refused
 */
public record ValueProblem(
    String table,
    String column,
    String problem,
    long count,
    @Nullable String exampleKey,
    String remedy,
    boolean blocking) {}
