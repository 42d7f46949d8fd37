package io.rowferry.api.replication;

import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.job.JobDocuments;
import java.net.URI;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The routes under {@code /api/replications}. */
@RestController
@RequestMapping("/api/replications")
final class ReplicationController {
  private static final int LARGEST_PAGE = 500;

  record Accepted(String id) {}

  private final Replications replications;
  private final Statuses statuses;

  ReplicationController(Replications replications, Statuses statuses) {
    this.replications = replications;
    this.statuses = statuses;
  }

  @PostMapping(consumes = MediaType.APPLICATION_JSON_VALUE)
  ResponseEntity<Accepted> submit(@RequestBody String document) {
    String id = replications.submit(JobDocuments.parse(document));
    return ResponseEntity.accepted()
        .location(URI.create("/api/replications/" + id))
        .body(new Accepted(id));
  }

  @GetMapping
  Statuses.Page list(
      @RequestParam(defaultValue = "50") int limit, @RequestParam(defaultValue = "") String page) {
    if (limit < 1 || limit > LARGEST_PAGE) {
      throw Problem.inField("limit", "limit must be from 1 to " + LARGEST_PAGE + ".");
    }
    return statuses.list(limit, page);
  }

  @GetMapping("/{id}")
  ReplicationStatus status(@PathVariable String id) {
    return statuses.of(id);
  }

  @PostMapping("/{id}/cancel")
  ResponseEntity<Accepted> cancel(@PathVariable String id) {
    replications.cancel(id);
    return ResponseEntity.accepted().body(new Accepted(id));
  }

  @PostMapping("/{id}/retry")
  ResponseEntity<Accepted> retry(@PathVariable String id) {
    replications.retry(id);
    return ResponseEntity.accepted().body(new Accepted(id));
  }
}
