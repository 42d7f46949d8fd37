package io.rowferry.workflows.verify;

import java.util.List;

/**
 * What a repair did.
 *
 * @param remaining a fresh comparison of the tables that differed
 */
public record Repair(
    long inserted, long updated, long deleted, Comparison remaining, List<String> warnings) {}
