package io.rowferry.api.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a list, and the value of {@code page} that gives the rest. */
public record Page<T>(List<T> items, @Nullable String next) {}
