package io.rowferry.connectors;

/**
 * Marks an interface that only some stores implement, such as staging or snapshots. A store lists
 * the ones that it has in its {@link Capabilities}.
 */
public interface Capability {}
