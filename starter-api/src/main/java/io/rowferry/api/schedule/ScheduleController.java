package io.rowferry.api.schedule;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Jobs")
@RestController
final class ScheduleController {
  @Operation(summary = "Show when a schedule would fire")
  @PostMapping("/api/schedules/preview")
  ScheduleView previewSchedule(@RequestBody Timetable timetable) {
    return ScheduleView.of(timetable.requireFiring(Instant.now()), null, false);
  }
}
