package io.rowferry.connectors.change;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * A table's columns, as its log had them at some point.
 *
 * @param types the log's own name for each column's type; empty where it has none
 */
public record TableLayout(TableName table, List<String> columns, List<String> types) {}
