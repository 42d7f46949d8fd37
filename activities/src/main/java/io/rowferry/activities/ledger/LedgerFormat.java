package io.rowferry.activities.ledger;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import io.rowferry.connectors.StoreException;
import java.util.List;
import java.util.function.Function;

/**
 * Writes and reads the ledger's JSON records. Only the {@code Stored} types of this package are
 * written, so a change to a class of the engine cannot change the format.
 *
 * <p>A reader ignores the fields that it does not know, and a field that a record lacks is null,
 * false or 0. A field can therefore be added without a new version. Raise {@link #VERSION} only
 * when an earlier release would act wrongly on the new records.
 */
public final class LedgerFormat {
  /** A record without a version field is of version 1. */
  static final int VERSION = 2;

  private static final String VERSION_FIELD = "version";

  /** How each record of this version begins. */
  private static final String CURRENT = "{\"" + VERSION_FIELD + "\":" + VERSION + ",";

  private LedgerFormat() {}

  /** Builds the bindings of the records that every run writes and reads. */
  public static void preload() {
    for (Class<?> type :
        List.of(
            StoredRunPlan.class,
            StoredTablePlan.class,
            StoredTask.class,
            StoredChunk.class,
            StoredOutcome.class)) {
      var unusedWriter = LedgerText.JSON.writerFor(type);
      var unusedReader = LedgerText.JSON.readerFor(type);
    }
  }

  static String write(Record stored) {
    String fields = LedgerText.write(stored);
    return CURRENT + fields.substring(1);
  }

  static <T extends Record> T read(String text, Class<T> type) {
    try {
      int version =
          text.startsWith(CURRENT)
              ? VERSION
              : LedgerText.JSON.readTree(text).path(VERSION_FIELD).asInt(1);
      if (version > VERSION) {
        throw StoreException.permanent(
            "The sink's rowferry_ledger holds a run that a newer Rowferry wrote (format "
                + version
                + ", and this one reads up to "
                + VERSION
                + "). Finish the run, or clean it up, with the newer Rowferry.");
      }
      return LedgerText.JSON
          .reader()
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .forType(type)
          .readValue(text);
    } catch (JsonProcessingException e) {
      throw StoreException.permanent(
          "The sink's rowferry_ledger holds a damaged record: " + e.getOriginalMessage());
    }
  }

  public static <A, B> List<B> each(List<A> items, Function<A, B> convert) {
    return items.stream().map(convert).toList();
  }
}
