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
 * @param mapping rows are matched by its key
 * @param sinkRows the job's rows in the sink, with the columns that the job writes
 * @param exactScope whether all those rows are known to belong to the job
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
  /** The chunks that one side's store has split its rows into. */
  public record Cut(Splitter.Size size, List<String> chunks) {}

  public TableJob job() {
    return source.job();
  }

  /** Whether the mode leaves only the source's rows in the sink. */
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
