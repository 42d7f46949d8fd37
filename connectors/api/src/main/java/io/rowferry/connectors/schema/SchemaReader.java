package io.rowferry.connectors.schema;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** A capability of a source session: it describes its schema in terms that no engine owns. */
public interface SchemaReader extends Capability {
  /**
   * Reads the connection's database. Where one connection reaches the schemas of other
   * applications, it reads only the default schema and {@code moreSchemas}.
   *
   * @param selects the tables whose rows may be read to choose a column's logical type
   */
  DatabaseSchema read(Set<String> moreSchemas, Predicate<TableName> selects);

  /** Completes tables that the catalog has described, without reading their rows. */
  List<SchemaTable> complete(List<Table> tables);
}
