package io.rowferry.connectors.sink;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/** Works out the statements that make tables, without running any. */
public interface DdlGenerator {
  /**
   * A table that loses no value of the wanted one. Native types and definitions that the wanted
   * table has are this engine's own; other columns get the nearest wider type.
   */
  TableDdl create(Table wanted);

  /** The same for columns that an existing table lacks. They are added as nullable. */
  TableDdl addColumns(Table wanted);

  /**
   * Gives one column of an existing table the type that {@link #create} would, and any room for
   * NULL.
   */
  default List<String> changeColumn(Table wanted, Column present) {
    return List.of();
  }

  default List<String> dropColumn(TableName table, String column) {
    return List.of();
  }

  default List<String> renameColumn(TableName table, String column, String newName) {
    return List.of();
  }

  /** Whether a table takes its shape from the rows that replace it, as a file does. */
  default boolean takesSchemaFromRows() {
    return false;
  }

  /**
   * Where tables follow rows: the columns, in the table's order, for adding rows to any that it
   * has.
   */
  default TableDdl extend(Table wanted) {
    return create(wanted);
  }

  /**
   * What to run, and what comes of it.
   *
   * @param deferred what is built after the load, in this order
   * @param notes what could not be carried over, in words
   */
  record TableDdl(
      List<String> statements,
      List<Column> columns,
      List<SchemaObject> deferred,
      List<String> notes) {}
}
