package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;

/** For a sink that has {@link Staging} but no {@link Merging}. It stages each chunk separately. */
public interface ChunkStaging extends Capability {
  /** Removes one chunk's rows from the staging, so that the chunk can be copied again. */
  void deleteChunk(TableName staging, int chunk);
}
