package io.rowferry.workflows.migration;

import java.util.List;

/**
 * What a schema phase leaves for the next steps.
 *
 * @param tables how many tables exist and take the source's rows
 * @param reload the target tables whose rows must be made equal to the source's again
 */
public record PhaseResult(int tables, List<String> reload) {}
