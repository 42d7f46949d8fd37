package io.rowferry.connectors.source;

import java.util.List;

/**
 * The chunks that a selection is split into.
 *
 * @param chunks each chunk's bounds, in a form that only the source understands
 * @param method describes how they were split
 * @param physical whether the bounds are physical row locations, which are valid only in one
 *     snapshot
 */
public record ChunkPlan(List<String> chunks, String method, boolean physical) {
  public static final String EVERYTHING = "";

  public static ChunkPlan whole(String why) {
    return new ChunkPlan(List.of(EVERYTHING), why, false);
  }
}
