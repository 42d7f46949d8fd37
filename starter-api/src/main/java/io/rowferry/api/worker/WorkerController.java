package io.rowferry.api.worker;

import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Workers")
@RestController
final class WorkerController {
  private final Workers workers;

  WorkerController(Workers workers) {
    this.workers = workers;
  }

  @Operation(summary = "List the workers that have polled in the last 90 seconds")
  @GetMapping("/api/workers")
  Workers.Fleet workers() {
    return workers.fleet();
  }
}
