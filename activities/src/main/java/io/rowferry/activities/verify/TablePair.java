package io.rowferry.activities.verify;

import io.rowferry.activities.match.ResolvedSource;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Mode;
import java.util.List;

/**
 * A source table and its sink table, ready to be compared.
 *
 * @param mapping its key is the one by which rows are matched
 * @param sinkRows the job's rows of the sink, in the columns that the job writes
 * @param exactScope whether every one of those rows is known to be the job's
 * @param sharesWire whether undecoded rows can be compared
 */
public record TablePair(
    ResolvedSource source,
    Table sink,
    RowMapping mapping,
    Selection sinkRows,
    boolean exactScope,
    boolean sharesWire,
    Cut sourceCut,
    Cut sinkCut) {
  /** One side's chunks, which its own store has cut. */
  public record Cut(Splitter.Size size, List<String> chunks) {}

  public TableJob job() {
    return source.job();
  }

  /** Whether the mode leaves no row in the sink but the source's. */
  public boolean replaces() {
    return job().mode() == Mode.COMPLETE || job().mode() == Mode.COMPLETE_ATOMIC;
  }

  /** Whether a sink row that the source lacks is a difference. */
  public boolean countsExtras() {
    return replaces() || job().incremental().deleteMissing();
  }

  /** The positions of the key's columns. */
  public List<Integer> keyColumns() {
    return mapping.key().stream().map(mapping.targetNames()::indexOf).toList();
  }

  Selection selection(Side side) {
    return side == Side.SOURCE ? mapping.selection() : sinkRows;
  }

  Cut cut(Side side) {
    return side == Side.SOURCE ? sourceCut : sinkCut;
  }

  boolean isSmall() {
    return sourceCut.chunks().size() == 1 && sinkCut.chunks().size() == 1;
  }

  String label(Side side) {
    return side == Side.SOURCE ? "Source " + job().sourceLabel() : "Sink table " + job().sink();
  }
}
