package io.rowferry.workflows.verify;

import org.jspecify.annotations.Nullable;

/**
 * The end of a verification.
 *
 * @param equal whether no difference is left, after the repair if there was one
 * @param found what was there before any repair
 */
public record VerificationResult(boolean equal, Comparison found, @Nullable Repair repair) {
  public static VerificationResult of(Comparison found, @Nullable Repair repair) {
    return new VerificationResult(
        (repair == null ? found : repair.remaining()).differingTables() == 0, found, repair);
  }
}
