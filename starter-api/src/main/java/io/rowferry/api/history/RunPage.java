package io.rowferry.api.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some runs, newest first, and the value of {@code page} that gives the next ones. */
public record RunPage(List<ReplicationStatus> replications, @Nullable String next) {}
