package io.rowferry.api.schedule;

import io.rowferry.api.store.MetadataStore;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Component;

/**
 * The jobs whose Temporal Schedule may not match the store yet. A change is added in the
 * transaction that makes it, and removed only when Temporal shows it.
 */
@Component
public final class ScheduleChanges {
  /**
   * The pending change of one job.
   *
   * @param token is replaced at each further change
   * @param setsPaused whether the store's paused state overrides Temporal's
   */
  public record Change(String token, boolean setsPaused) {}

  private final MetadataStore store;

  ScheduleChanges(MetadataStore store) {
    this.store = store;
  }

  public void add(String job, boolean setsPaused) {
    store.update(
        "INSERT INTO schedule_changes VALUES (?, ?, ?) ON CONFLICT (job) DO UPDATE SET token = excluded.token, sets_paused = schedule_changes.sets_paused | excluded.sets_paused",
        job,
        UUID.randomUUID().toString(),
        setsPaused ? 1 : 0);
  }

  public Optional<Change> of(String job) {
    return store.first(
        "SELECT * FROM schedule_changes WHERE job = ?",
        (row, number) -> new Change(row.getString("token"), row.getLong("sets_paused") == 1),
        job);
  }

  public List<String> jobs() {
    return store.texts("SELECT job FROM schedule_changes");
  }

  public void remove(String job, Change change) {
    store.update("DELETE FROM schedule_changes WHERE job = ? AND token = ?", job, change.token());
  }
}
