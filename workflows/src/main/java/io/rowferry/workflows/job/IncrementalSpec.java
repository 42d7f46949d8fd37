package io.rowferry.workflows.job;

import org.jspecify.annotations.Nullable;

/** What an incremental run reads, and whether it deletes. */
public record IncrementalSpec(
    @Setting(
            flags = "--incremental-watermark-column",
            label = "COLUMN",
            help =
                "A number, date or timestamp column that grows when a row changes. Rowferry saves its highest value (the watermark), and the next run reads from there.")
        @Nullable String watermarkColumn,
    @Setting(
            flags = "--incremental-watermark-value",
            label = "VALUE",
            help =
                "Read the rows strictly above this value, instead of starting from the saved watermark.")
        @Nullable String watermarkValue,
    @Setting(
            flags = "--incremental-lookback",
            label = "N",
            help =
                "Also read this far below the watermark, in seconds or in the units of a number column. This catches values that the application assigns before its transaction starts. Default: 600.")
        @Nullable Long lookback,
    @Setting(
            flags = "--incremental-trust-lookback",
            help =
                "Advance the watermark even while older transactions are open. A row that commits later than the look-back allows is then missed.")
        boolean trustLookback,
    @Setting(
            flags = "--incremental-delete-missing",
            help = "Delete the sink rows whose keys no longer exist in the source.")
        boolean deleteMissing) {

  public static final IncrementalSpec NONE = new IncrementalSpec(null, null, null, false, false);

  public IncrementalSpec {
    watermarkColumn = FieldChecks.blankToNull(watermarkColumn);
    watermarkValue = FieldChecks.blankToNull(watermarkValue);
    FieldChecks.within(lookback, 0, 1_000_000_000_000L, "incremental.lookback");
    if (watermarkColumn == null && (watermarkValue != null || lookback != null || trustLookback)) {
      throw new InvalidJobException(
          "incremental.watermarkColumn", "is needed with a watermark value or a look-back");
    }
  }
}
