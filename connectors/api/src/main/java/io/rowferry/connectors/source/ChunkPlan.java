package io.rowferry.connectors.source;

import java.util.List;

/**
 * A selection's chunks.
 *
 * @param chunks each in a form that only the source understands
 * @param method how they were cut, in words
 * @param physical whether they go by where rows lie, which is right only under one snapshot
 */
public record ChunkPlan(List<String> chunks, String method, boolean physical) {
  public static final String EVERYTHING = "";

  public static ChunkPlan whole(String why) {
    return new ChunkPlan(List.of(EVERYTHING), why, false);
  }
}
