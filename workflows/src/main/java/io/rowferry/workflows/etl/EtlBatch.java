package io.rowferry.workflows.etl;

import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.job.Transform;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of one request.
 *
 * @param name the same for every attempt; it begins with {@code expires}
 * @param expires the epoch second after which no attempt may write, and the sink may forget the
 *     batch
 * @param records an encrypted JSON array, so that no value appears in the workflow history
 * @param sink null for a SQLite file in the worker's data directory
 */
public record EtlBatch(
    String name,
    long expires,
    String records,
    List<Transform> transforms,
    @Nullable String hashKey,
    @Nullable Connection sink) {}
