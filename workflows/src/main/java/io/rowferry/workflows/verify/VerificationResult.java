package io.rowferry.workflows.verify;

import org.jspecify.annotations.Nullable;

/**
 * The result of a verification.
 *
 * @param equal whether no difference is left, after the repair if there was one
 * @param found the differences before any repair
 */
public record VerificationResult(boolean equal, Comparison found, @Nullable Repair repair) {
  public static VerificationResult of(Comparison found, @Nullable Repair repair) {
    return new VerificationResult(
        (repair == null ? found : repair.remaining()).differingTables() == 0, found, repair);
  }
}
