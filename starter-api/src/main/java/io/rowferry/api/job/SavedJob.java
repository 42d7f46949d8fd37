package io.rowferry.api.job;

import io.rowferry.api.problem.Problem;
import io.rowferry.api.schedule.Timetable;
import io.rowferry.workflows.job.Job;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * A saved job.
 *
 * @param revision changes with each update
 * @param sealed holds no literal secret, and its connections are not filled in
 */
record SavedJob(
    String name, String revision, Job sealed, @Nullable Timetable timetable, Instant updatedAt) {
  Timetable requireTimetable() {
    if (timetable == null) {
      throw new Problem(
          HttpStatus.CONFLICT,
          "The job has no schedule. POST /api/jobs/" + name + "/run runs it once.");
    }
    return timetable;
  }
}
