package io.rowferry.connectors.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index other than the primary key.
 *
 * @param columns empty unless it is an ordinary index over whole columns and all rows
 * @param definition what the same engine needs to build it again, apart from the names
 */
public record Index(
    String name, List<String> columns, boolean unique, @Nullable String definition) {}
