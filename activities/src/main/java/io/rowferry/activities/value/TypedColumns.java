package io.rowferry.activities.value;

import io.rowferry.connectors.batch.TypedCells;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.util.BitSet;
import java.util.List;

/** Chooses the columns whose values can go from the source to the sink as {@link TypedCells}. */
public final class TypedColumns {
  private TypedColumns() {}

  /** Returns their positions. */
  public static BitSet of(RowMapping mapping) {
    List<String> identifying = RowConverter.identifying(mapping);
    BitSet typed = new BitSet();
    for (int column = 0; column < mapping.targets().size(); column++) {
      Column target = mapping.targets().get(column);
      // A message names a row as the source prints it, and each store prints floats differently.
      boolean shownFloat =
          target.type().kind() == Kind.FLOAT && identifying.contains(target.name());
      typed.set(
          column,
          !shownFloat
              && mapping.keepsValues(column)
              && TypedCells.fit(mapping.selection().columns().get(column).type(), target.type()));
    }
    return typed;
  }
}
