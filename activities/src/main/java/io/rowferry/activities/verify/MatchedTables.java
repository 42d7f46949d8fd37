package io.rowferry.activities.verify;

import io.rowferry.workflows.verify.TableDifferences;
import java.util.List;

/**
 * Some of a job's tables, each paired with its sink table.
 *
 * @param unpaired those whose sink table is missing or lacks a column
 * @param window how many chunks are read at once
 */
public record MatchedTables(List<TablePair> pairs, List<TableDifferences> unpaired, int window) {}
