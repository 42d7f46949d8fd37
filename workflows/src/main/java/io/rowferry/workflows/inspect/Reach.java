package io.rowferry.workflows.inspect;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Whether a worker could open a connection. Some stores work only as a source or a sink.
 *
 * @param asSource why it cannot be read, or null
 * @param asSink why it cannot be opened for writing, or null
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Reach(boolean ok, @Nullable String asSource, @Nullable String asSink) {}
