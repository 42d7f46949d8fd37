package io.rowferry.activities.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.TypedCells;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.job.Transform;
import io.rowferry.workflows.job.ValueRule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies a mapping's transforms and conversions to batches, in place. Not thread-safe. */
public final class RowConverter {
  private static final int MAX_SHOWN_LENGTH = 60;
  private static final int SHOWN_WITHOUT_KEY = 3;

  private final RowMapping mapping;
  private final CellTransform.@Nullable Change[] changes;
  private final Conversion[] conversions;
  private final @Nullable ValueCleaner[] cleaners;
  private final long[] cleaned;

  /**
   * A row that cannot be copied exactly. Its other cells are converted, but the refused one is not.
   *
   * @param reason shows the value and says what is wrong with it
   * @param cause says what is wrong without the value, as in "is not a number"
   * @param remedy the rule that handles the value, if the job lacks it
   */
  public record Refusal(
      int row, String column, String reason, String cause, @Nullable ValueRule remedy) {}

  /** Refuses a mapping in which some column's type cannot be converted at all. */
  public static void check(RowMapping mapping, String hashKey) {
    List<String> problems = new ArrayList<>();
    for (int i = 0; i < mapping.targets().size(); i++) {
      Column source = mapping.selection().columns().get(i);
      Column target = mapping.targets().get(i);
      try {
        CellTransform transform = CellTransform.of(source, mapping.transforms().get(i), hashKey);
        conversion(source, transform, target);
        checkHashLength(mapping.transforms().get(i), transform.type().length(), target);
      } catch (StoreException e) {
        problems.add(e.reason());
      }
    }
    if (!problems.isEmpty()) {
      throw StoreException.permanent(String.join(" ", problems));
    }
  }

  private static void checkHashLength(List<Transform> transforms, long length, Column target) {
    long room = target.type().length();
    if (target.type().kind() == Kind.TEXT
        && room > 0
        && room < length
        && transforms.stream().anyMatch(one -> one.operation() == Transform.Operation.HASH)) {
      throw StoreException.permanent(
          "The hash has %d characters, and column %s (%s) holds %d. Shorten it with hash:%d, or widen the column."
              .formatted(length, target.name(), target.nativeType(), room, room));
    }
  }

  public RowConverter(RowMapping mapping, String hashKey) {
    this.mapping = mapping;
    int columns = mapping.targets().size();
    changes = new CellTransform.Change[columns];
    conversions = new Conversion[columns];
    cleaners = new ValueCleaner[columns];
    cleaned = new long[columns];
    for (int i = 0; i < columns; i++) {
      Column source = mapping.selection().columns().get(i);
      Column target = mapping.targets().get(i);
      CellTransform transform = CellTransform.of(source, mapping.transforms().get(i), hashKey);
      changes[i] = mapping.transforms().get(i).isEmpty() ? null : transform.change();
      conversions[i] = conversion(source, transform, target);
      cleaners[i] = mapping.cleaner(i).orElse(null);
    }
  }

  /** Converts every cell. Returns the first refusal of each refused row, in row order. */
  public Collection<Refusal> apply(RowBatch batch) {
    Map<Integer, Refusal> first = new TreeMap<>();
    apply(batch, refusal -> first.putIfAbsent(refusal.row(), refusal));
    return first.values();
  }

  /** Converts every cell, and reports every refusal. Those of one column come in row order. */
  public void apply(RowBatch batch, Consumer<Refusal> refusals) {
    List<byte[]> faulty = setFaultsAside(batch, refusals);
    for (int column = 0; column < conversions.length; column++) {
      ValueCleaner cleaner = cleaners[column];
      if (cleaner != null) {
        clean(batch, column, cleaner, refusals);
      }

      if (changes[column] != null) {
        transform(batch, column, changes[column], refusals);
      }
      boolean checksNulls = !mapping.targets().get(column).nullable();
      if (!conversions[column].equals(Conversion.NONE) || (checksNulls && hasNull(batch, column))) {
        convert(batch, column, refusals);
      }
      ValueType type = mapping.targets().get(column).type();
      if (type.has(Trait.NO_EMPTY) || type.has(Trait.EMPTY_AS_NULL)) {
        checkEmpty(batch, column, refusals);
      }
    }
    for (int i = 0; i < faulty.size(); i++) {
      RowBatch.Fault fault = batch.faults().get(i);
      batch.set(
          fault.row(), fault.column(), changes[fault.column()] == null ? faulty.get(i) : null);
    }
  }

  /** How many values the job's rules have changed so far, by the sink's column. */
  public Map<String, Long> changed() {
    Map<String, Long> counts = new TreeMap<>();
    for (int column = 0; column < cleaned.length; column++) {
      if (cleaned[column] > 0) {
        counts.put(mapping.targets().get(column).name(), cleaned[column]);
      }
    }
    return counts;
  }

  /** False if the sink's columns take every value that the source's can hold. */
  public boolean mayRefuse() {
    return IntStream.range(0, conversions.length)
        .anyMatch(
            column ->
                !conversions[column].equals(Conversion.NONE)
                    || !mapping.keepsValues(column)
                    || (mapping.selection().columns().get(column).nullable()
                        && !mapping.targets().get(column).nullable()));
  }

  private void clean(RowBatch batch, int column, ValueCleaner cleaner, Consumer<Refusal> refusals) {
    Column target = mapping.targets().get(column);
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      int start = batch.start(row, column);
      int length = batch.length(row, column);
      if (length < 0 || !cleaner.changes(batch.data(), start, start + length)) {
        continue;
      }
      byte[] cell = cleaner.clean(requireNonNull(batch.cell(row, column)));
      try {
        if (cell == null && !target.nullable() && changes[column] == null) {
          throw new RefusedValue(
              "is a zero date, which cannot become NULL because the column is "
                  + (mapping.key().contains(target.name()) ? "part of the key" : "NOT NULL"));
        }
        if (cell != null && cleaner.json() && target.type().has(Trait.NORMALIZED)) {
          // Two keys of an object may have become equal.
          JsonConversions.requireDistinctKeys(cell);
        }
        batch.set(row, column, cell);
        cleaned[column]++;
      } catch (RefusedValue refused) {
        String cause = requireNonNull(refused.getMessage());
        String value =
            changes[column] == null ? "'" + shorten(batch.text(row, column)) + "' " : "the value ";
        refusals.accept(new Refusal(row, target.name(), value + cause, cause, null));
      }
    }
  }

  /** Finds the rule under which the column would take a cell that it has refused. */
  private @Nullable ValueRule remedy(int column, byte[] cell) {
    ValueCleaner cleaner =
        ValueCleaner.of(
                List.of(ValueRule.values()),
                mapping.selection().columns().get(column).type(),
                mapping.targets().get(column).type())
            .orElse(null);
    if (cleaner == null
        || mapping.rules().contains(cleaner.rule())
        || !cleaner.changes(cell, 0, cell.length)) {
      return null;
    }
    byte[] changed = cleaner.clean(cell);
    return changed == null || conversions[column].accepts(changed) ? cleaner.rule() : null;
  }

  /**
   * Takes invalid cells out for now, because a conversion may assume that a cell is of its source
   * type.
   */
  private List<byte[]> setFaultsAside(RowBatch batch, Consumer<Refusal> refusals) {
    List<byte[]> cells = new ArrayList<>();
    for (RowBatch.Fault fault : batch.faults()) {
      String value =
          changes[fault.column()] == null
              ? "'" + shorten(batch.text(fault.row(), fault.column())) + "' "
              : "the value ";
      refuse(refusals, fault.row(), fault.column(), value + fault.reason());
      cells.add(requireNonNull(batch.cell(fault.row(), fault.column())));
      batch.set(fault.row(), fault.column(), null);
    }
    return cells;
  }

  /** Describes a row for a message, by its key or else by its first cells. */
  public String identify(RowBatch batch, int row) {
    return identifying(mapping).stream()
            .map(
                name -> name + "=" + shorten(show(batch, row, mapping.targetNames().indexOf(name))))
            .collect(joining(", "))
        + batch.origin(row).map(origin -> " (" + origin + ")").orElse("");
  }

  /** The names of the sink's columns by which a message describes a row. */
  static List<String> identifying(RowMapping mapping) {
    return mapping.key().isEmpty()
        ? mapping.targetNames().stream().limit(SHOWN_WITHOUT_KEY).toList()
        : mapping.key();
  }

  /** Returns a cell as text, with binary values in hexadecimal. Null for NULL. */
  public @Nullable String show(RowBatch batch, int row, int column) {
    if (batch.isTyped(row, column)) {
      return TypedCells.text(batch, row, column, mapping.targets().get(column).type());
    }
    byte[] cell = batch.cell(row, column);
    if (cell == null) {
      return null;
    }
    return mapping.targets().get(column).type().kind() == Kind.BINARY
        ? "0x" + HexFormat.of().formatHex(cell)
        : new String(cell, UTF_8);
  }

  private void transform(
      RowBatch batch, int column, CellTransform.Change change, Consumer<Refusal> refusals) {
    for (int row = 0; row < batch.rows(); row++) {
      try {
        batch.set(row, column, change.apply(batch.cell(row, column)));
      } catch (RefusedValue refused) {
        // Clear the value, because a later transform may have been meant to mask it.
        batch.set(row, column, null);
        refuse(refusals, row, column, "the value " + refused.getMessage());
      }
    }
  }

  private void convert(RowBatch batch, int column, Consumer<Refusal> refusals) {
    Conversion conversion = conversions[column];
    Column target = mapping.targets().get(column);
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      int start = batch.start(row, column);
      int length = batch.length(row, column);
      if (length < 0) {
        if (!target.nullable()) {
          refusals.accept(
              new Refusal(
                  row,
                  target.name(),
                  "NULL is not allowed",
                  "is NULL, which the column does not allow",
                  null));
        }
      } else if (!batch.isTyped(row, column)
          && !conversion.unchanged().passes(batch.data(), start, start + length)) {
        try {
          batch.set(row, column, conversion.exact().apply(requireNonNull(batch.cell(row, column))));
        } catch (RefusedValue refused) {
          String cause = requireNonNull(refused.getMessage());
          refusals.accept(
              new Refusal(
                  row,
                  target.name(),
                  "'"
                      + shorten(show(batch, row, column))
                      + "' "
                      + cause
                      + " (the sink's type is "
                      + target.nativeType().strip()
                      + ")",
                  cause,
                  remedy(column, requireNonNull(batch.cell(row, column)))));
        }
      }
    }
  }

  private static boolean hasNull(RowBatch batch, int column) {
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      if (batch.isNull(row, column)) {
        return true;
      }
    }
    return false;
  }

  private void checkEmpty(RowBatch batch, int column, Consumer<Refusal> refusals) {
    Column target = mapping.targets().get(column);
    for (int row = 0, rows = batch.rows(); row < rows; row++) {
      if (batch.length(row, column) != 0) {
        continue;
      }
      if (!target.nullable()) {
        refuse(
            refusals,
            row,
            column,
            "the sink would keep the empty value as NULL, which is not allowed");
      } else if (target.type().has(Trait.NO_EMPTY)) {
        refuse(
            refusals,
            row,
            column,
            "the sink would keep the empty value as NULL (allow that with --sink-parameter emptyAsNull=true)");
      } else {
        batch.set(row, column, null);
      }
    }
  }

  private void refuse(Consumer<Refusal> refusals, int row, int column, String reason) {
    refusals.accept(
        new Refusal(
            row,
            mapping.targets().get(column).name(),
            reason,
            "is not valid for the column",
            null));
  }

  private static String shorten(@Nullable String text) {
    if (text == null) {
      return "NULL";
    }
    StringBuilder shown = new StringBuilder();
    text.codePoints()
        .limit(MAX_SHOWN_LENGTH)
        .forEach(
            point ->
                shown.append(
                    Character.isISOControl(point)
                        ? "\\u%04x".formatted(point)
                        : Character.toString(point)));
    return text.codePointCount(0, text.length()) > MAX_SHOWN_LENGTH
        ? shown + "..."
        : shown.toString();
  }

  private static Conversion conversion(Column source, CellTransform transform, Column target) {
    if (target.verbatim()
        && target.type().kind() == Kind.JSON
        && target.type().has(Trait.DOUBLE_BACKED)) {
      return JsonConversions.REREAD;
    }
    // A domain and its base type have different names but the same wire type.
    boolean oneType =
        transform.type().kind() == Kind.OTHER
            && source.wireType() != null
            && source.wireType().equals(target.wireType());
    if (target.verbatim() || oneType) {
      return Conversion.NONE;
    }
    Conversion conversion =
        Conversion.between(transform.type(), target.type())
            .orElseThrow(() -> unmappable(source, target));
    return target.refusesNulInJson() && !source.refusesNulInJson()
        ? JsonConversions.refusingNuls(conversion)
        : conversion;
  }

  private static StoreException unmappable(Column source, Column target) {
    return StoreException.permanent(
        "Column "
            + source.name()
            + " ("
            + (source.nativeType().isBlank() ? source.type().kind() : source.nativeType())
            + ") cannot be written exactly into "
            + target.name()
            + " ("
            + target.nativeType()
            + "). Change the sink's type, or cast the column in the source's select list.");
  }
}
