package io.rowferry.connectors.change;

import java.util.Map;

/**
 * The settings of a stream that affect how its source's log is read.
 *
 * @param stream the stream's name, which also names its replication slot
 * @param prefix how the names of its topics begin; no two streams share one
 * @param hasReplica whether the changes are applied to a replica
 * @param envelopes whether the changes are also published as Debezium's envelopes
 * @param snapshot whether the existing rows are published as envelopes first
 * @param debezium the user's own settings for Debezium
 */
public record LogOptions(
    String stream,
    String prefix,
    boolean hasReplica,
    boolean envelopes,
    boolean snapshot,
    Map<String, String> debezium) {}
