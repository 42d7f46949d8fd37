package io.rowferry.connectors.source;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * What is read under one snapshot.
 *
 * @param tables the tables that the job names
 * @param readsOthers whether it may read more, as a view, a query or a subquery does
 */
public record SnapshotScope(List<TableName> tables, boolean readsOthers) {}
