package io.rowferry.api.schedule;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as the API shows it.
 *
 * @param id that of the Temporal Schedule
 * @param pending true until the last change has reached Temporal
 */
public record ScheduleView(
    String cron,
    String timeZone,
    Overlap overlap,
    long catchUpSeconds,
    boolean paused,
    List<Instant> next,
    @Nullable String warning,
    @Nullable String id,
    boolean pending) {
  public static ScheduleView of(Timetable timetable, @Nullable String id, boolean pending) {
    Instant now = Instant.now();
    return new ScheduleView(
        timetable.cron(),
        timetable.timeZone(),
        timetable.overlap(),
        timetable.catchUpSeconds(),
        timetable.pausedOrDefault(),
        timetable.pausedOrDefault() ? List.of() : timetable.firings(now),
        timetable.clockWarning(now).orElse(null),
        id,
        pending);
  }
}
