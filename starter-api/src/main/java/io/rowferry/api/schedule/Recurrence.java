package io.rowferry.api.schedule;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;

/** When something fires, in the two forms that Temporal has. */
sealed interface Recurrence {
  /** The fire times after an instant, in order. */
  Stream<Instant> after(Instant start, ZoneId zone);

  /** At each multiple of the period since 1970. */
  record Every(Duration period) implements Recurrence {
    @Override
    public Stream<Instant> after(Instant start, ZoneId zone) {
      long seconds = period.toSeconds();
      return Stream.iterate(
          Instant.ofEpochSecond((start.getEpochSecond() / seconds + 1) * seconds),
          time -> time.plus(period));
    }
  }

  /** Fires at the given local times on the given days. */
  record Calendar(
      SortedSet<Integer> seconds,
      SortedSet<Integer> minutes,
      SortedSet<Integer> hours,
      List<Days> days)
      implements Recurrence {
    @Override
    public Stream<Instant> after(Instant start, ZoneId zone) {
      return LocalDate.ofInstant(start, zone)
          .datesUntil(LocalDate.of(CronField.YEAR.max() + 1, 1, 1))
          .filter(date -> days.stream().anyMatch(some -> some.include(date)))
          .flatMap(date -> on(date, zone))
          .filter(start::isBefore);
    }

    /** At a daylight saving change, a skipped time has no offset and a repeated time has two. */
    private Stream<Instant> on(LocalDate date, ZoneId zone) {
      return hours.stream()
          .flatMap(hour -> minutes.stream().map(minute -> date.atTime(hour, minute)))
          .flatMap(time -> zone.getRules().getValidOffsets(time).stream().map(time::toInstant))
          .sorted()
          .flatMap(minute -> seconds.stream().map(minute::plusSeconds));
    }
  }

  /** The days that match every part. */
  record Days(
      SortedSet<Integer> ofMonth,
      SortedSet<Integer> months,
      SortedSet<Integer> ofWeek,
      SortedSet<Integer> years) {
    boolean include(LocalDate date) {
      return ofMonth.contains(date.getDayOfMonth())
          && months.contains(date.getMonthValue())
          && ofWeek.contains(date.getDayOfWeek().getValue() % 7)
          && years.contains(date.getYear());
    }
  }
}
