package io.rowferry.connectors.migration;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The work on one object in one phase: first the checks, then the statements, then the transfer. It
 * is one transaction where the target's DDL allows that. Elsewhere a crash may repeat it, so each
 * index and constraint needs an explicit name.
 *
 * @param checks if one fails, the rest of the step does not run, and the object needs manual work
 * @param transfer names what the target's {@link ObjectTransfer} copies, if anything
 */
public record ObjectStep(
    SchemaPhase phase,
    List<ResultCheck> checks,
    List<String> statements,
    @Nullable String transfer) {}
