package io.rowferry.activities.plan;

import io.rowferry.activities.match.ColumnPlan;
import io.rowferry.activities.match.NullableDates;
import io.rowferry.activities.match.ResolvedSource;
import io.rowferry.activities.match.TypeOverrides;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.run.Severity;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies a job's type overrides and its rule for zero dates to the columns that a copy creates.
 */
record NewColumns(TypeOverrides overrides, ResolvedSource source, List<String> warnings) {

  /** The table has one column for each of the plans, in their order. */
  Table adjust(Table wanted, List<ColumnPlan> plans) {
    List<Column> columns = new ArrayList<>();
    List<String> relaxed = new ArrayList<>();
    for (int i = 0; i < plans.size(); i++) {
      Column column = wanted.columns().get(i);
      Column adjusted =
          adjust(column, plans.get(i).source(), wanted.primaryKey().contains(column.name()));
      if (adjusted.nullable() && !column.nullable()) {
        relaxed.add(column.name());
      }
      columns.add(adjusted);
    }
    if (!relaxed.isEmpty()) {
      warnings.add(
          Severity.SCHEMA.warning(
              "These columns of "
                  + wanted.name()
                  + " allow NULL, which takes the place of zero dates: "
                  + String.join(", ", relaxed)
                  + "."));
    }
    return wanted.withColumns(columns);
  }

  private Column adjust(Column wanted, Column from, boolean key) {
    Column column =
        overrides
            .find(source.shape().name(), from)
            .map(
                type ->
                    Column.of(wanted.name(), type.sql(), type.type().value(), wanted.nullable()))
            .orElse(wanted);
    if (key || !overrides.rules().gainsNulls(from.withNullable(false), column.type(), List.of())) {
      return column;
    }
    String definition = column.definition();
    return new Column(
        column.name(),
        column.nativeType(),
        column.type(),
        true,
        column.generated(),
        column.wireType(),
        definition == null ? null : NullableDates.define(definition),
        column.verbatim());
  }
}
