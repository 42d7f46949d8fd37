package io.rowferry.workflows.inspect;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Whether a worker could open a connection. Some stores serve as one end only.
 *
 * @param asSource why it cannot be read, if it cannot
 * @param asSink why it cannot be opened for writing, if it cannot
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Reach(boolean ok, @Nullable String asSource, @Nullable String asSink) {}
