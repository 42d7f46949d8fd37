package io.rowferry.workflows.stream;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a running stream is doing.
 *
 * @param instance the CDC app that reads it
 * @param published changes since this instance took the stream, as is {@code applied}
 * @param lagMillis the age of the oldest change that has not arrived
 * @param retainedBytes of the source's log, kept for the stream; null where it keeps none for it
 * @param waitingFor the outages that the stream waits for, and the refused changes that it retries
 * @param load the workflow of the first load under way
 * @param differences how the replica or the topics differ from the source, besides dead letters
 */
public record StreamProgress(
    Phase phase,
    String instance,
    int tables,
    long published,
    long applied,
    long changesPerSecond,
    long lagMillis,
    @Nullable Long retainedBytes,
    long deadLetters,
    List<String> waitingFor,
    List<String> warnings,
    @Nullable String load,
    List<String> differences) {
  public StreamProgress {
    differences = requireNonNullElse(differences, List.of());
  }

  /** What the stream is doing. */
  public enum Phase {
    STARTING,
    LOADING,
    STREAMING
  }
}
