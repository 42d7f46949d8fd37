package io.rowferry.connectors.change;

import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link LogReader} reads, and from where.
 *
 * @param position the last stored boundary; null to start at the log's present end
 * @param history the stored {@link LogEvent.History} records, in order
 * @param partlyDelivered whether changes after the position were stored before, as happens when a
 *     large transaction is stored in parts. The reader delivers them again
 */
public record LogStart(
    List<TableName> tables,
    @Nullable LogPosition position,
    List<String> history,
    boolean partlyDelivered) {}
