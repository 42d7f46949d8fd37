package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/** Generates the statements that create and alter tables. It runs none of them. */
public interface DdlGenerator {
  /**
   * Generates a table that holds every value of the wanted one. A column that has a native type or
   * definition keeps it. Any other column gets the nearest wider type.
   */
  TableDdl create(Table wanted);

  /** Like {@link #create}, for columns that an existing table lacks. They are added as nullable. */
  TableDdl addColumns(Table wanted);

  /**
   * Changes an existing column to the type that {@link #create} would choose, and allows NULL if
   * needed.
   */
  default List<String> changeColumn(Table wanted, Column present) {
    return List.of();
  }

  /** Like {@link #changeColumn}, but the column keeps its default, numbering and collation. */
  default List<String> widenColumn(Table wanted, Column present) {
    return changeColumn(wanted, present);
  }

  /** Whether {@link #changeColumn} can give a column that has rows another type. */
  default boolean changesColumnTypes() {
    return false;
  }

  default List<String> dropColumn(TableName table, String column) {
    return List.of();
  }

  default List<String> renameColumn(TableName table, String column, String newName) {
    return List.of();
  }

  /** The indexes of a table, even in a store whose new tables get none by default. */
  default List<SchemaObject> indexes(Table wanted) {
    return create(wanted).deferred();
  }

  /** Whether a table gets its columns from the rows that replace it, as a file does. */
  default boolean takesSchemaFromRows() {
    return false;
  }

  /** If {@link #takesSchemaFromRows}: the columns for appending, in the existing table's order. */
  default TableDdl extend(Table wanted) {
    return create(wanted);
  }

  /**
   * The statements to run, and the columns that they create.
   *
   * @param deferred the objects to build after the load, in this order
   * @param notes describes what could not be copied
   */
  record TableDdl(
      List<String> statements,
      List<Column> columns,
      List<SchemaObject> deferred,
      List<String> notes) {}
}
