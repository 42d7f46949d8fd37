package io.rowferry.activities.stream;

/**
 * A record that a stream stores as JSON, in the replica's ledger or in Kafka. Its component names
 * are the stored format. It may hold only the JDK's types and other stored types, so that a change
 * to a class of the engine cannot change the format.
 */
public interface StreamRecord {}
