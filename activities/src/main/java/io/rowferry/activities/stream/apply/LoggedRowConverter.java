package io.rowferry.activities.stream.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.rowferry.activities.value.RowConverter;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.activities.value.ZeroDates;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.change.RowDecoder;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.Column;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts some columns of logged rows for the replica, by the rules of a load. */
final class LoggedRowConverter {
  private static final int MAX_SHOWN_LENGTH = 1000;

  private final RowMapping mapping;
  private final RowDecoder decoder;
  private final RowConverter rules;

  /** The places of the columns that get a zero date for NULL. */
  private final List<Integer> zeroDates;

  LoggedRowConverter(SourceLog log, TableLayout layout, RowMapping mapping, String hashKey) {
    this(log, layout, mapping, hashKey, false);
  }

  /**
   * With {@code restoresZeroDates}, a NULL goes back to the zero date that a migration has made it
   * from.
   */
  LoggedRowConverter(
      SourceLog log,
      TableLayout layout,
      RowMapping mapping,
      String hashKey,
      boolean restoresZeroDates) {
    this.mapping = mapping;
    List<Column> targets = new ArrayList<>(mapping.targets());
    zeroDates =
        IntStream.range(0, targets.size())
            .filter(i -> restoresZeroDates && ZeroDates.areRestoredIn(targets.get(i)))
            .boxed()
            .toList();
    zeroDates.forEach(i -> targets.set(i, targets.get(i).withNullable(true)));
    this.decoder = log.decoder(layout, mapping.selection());
    this.rules = new RowConverter(mapping.withTargets(targets), hashKey);
  }

  List<Column> columns() {
    return mapping.targets();
  }

  Optional<String> unknownColumn(byte[][] row) {
    return decoder.unknownColumn(row);
  }

  /** Throws if any value cannot arrive exactly. */
  RowBatch exactly(List<byte[][]> rows) {
    return convert(
        rows,
        refusal -> {
          throw StoreException.badRow(refusal.reason(), refusal.column());
        });
  }

  /**
   * For deletes. Leaves out the rows that cannot be converted, since the replica cannot have them.
   */
  RowBatch holdable(List<byte[][]> rows) {
    return convert(rows, refusal -> {});
  }

  /** The row's key, or else its first cells. */
  String identify(byte[][] row) {
    return rules.identify(shown(row), 0);
  }

  /** The row's values by column, shortened for people to read. */
  Map<String, @Nullable String> show(byte[][] row) {
    RowBatch batch = shown(row);
    Map<String, @Nullable String> shown = new LinkedHashMap<>();
    for (int column = 0; column < batch.columns(); column++) {
      String text = rules.show(batch, 0, column);
      shown.put(
          columns().get(column).name(),
          text == null ? null : Ascii.truncate(text, MAX_SHOWN_LENGTH, "..."));
    }
    return shown;
  }

  /** A masked column is shown only as the replica would get it. */
  private RowBatch shown(byte[][] row) {
    RowBatch batch = requireNonNull(decoder.decode(List.<byte[][]>of(row)).next());
    if (!mapping.maskedSources().isEmpty()) {
      rules.apply(batch, refusal -> {});
    }
    return batch;
  }

  private RowBatch convert(List<byte[][]> rows, Consumer<RowConverter.Refusal> refusals) {
    RowBatch all = new RowBatch(columns().size(), rows.size());
    RowStream batches = decoder.decode(rows);
    for (RowBatch batch = batches.next(); batch != null; batch = batches.next()) {
      boolean whole = batch.rows() == rows.size();
      BitSet refused = new BitSet();
      for (RowConverter.Refusal refusal : rules.apply(batch)) {
        refusals.accept(refusal);
        refused.set(refusal.row());
      }
      if (!refused.isEmpty()) {
        batch.removeRows(refused);
      }
      for (int column : zeroDates) {
        ZeroDates.restore(batch, column, columns().get(column));
      }
      if (whole) {
        return batch;
      }
      for (int row = 0; row < batch.rows(); row++) {
        all.addRow(batch, row);
      }
    }
    return all;
  }
}
