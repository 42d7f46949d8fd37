package io.rowferry.api.store;

import com.google.common.primitives.Ints;
import io.rowferry.api.problem.Problem;
import io.swagger.v3.oas.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** The query parameters by which a list is paged. */
public record Paging(
    @Parameter(description = "From 1 to 500. Default: 50.") @Nullable String limit,
    @Parameter(description = "The 'next' of the page before.") @Nullable String page) {
  private static final int DEFAULT_SIZE = 50;
  private static final int MAX_SIZE = 500;

  public int size() {
    Integer size = limit == null ? Integer.valueOf(DEFAULT_SIZE) : Ints.tryParse(limit);
    if (size == null || size < 1 || size > MAX_SIZE) {
      throw Problem.inField("limit", "limit must be from 1 to " + MAX_SIZE + ".");
    }
    return size;
  }
}
