package io.rowferry.api.replication;

import io.rowferry.workflows.job.JobDocuments;
import java.net.URI;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The routes under {@code /api/verifications}. */
@RestController
@RequestMapping("/api/verifications")
final class VerificationController {
  private final Replications replications;
  private final Verifications verifications;

  VerificationController(Replications replications, Verifications verifications) {
    this.replications = replications;
    this.verifications = verifications;
  }

  @PostMapping(consumes = MediaType.APPLICATION_JSON_VALUE)
  ResponseEntity<ReplicationController.Accepted> submit(@RequestBody String document) {
    String id = replications.submitVerification(JobDocuments.parse(document));
    return ResponseEntity.accepted()
        .location(URI.create("/api/verifications/" + id))
        .body(new ReplicationController.Accepted(id));
  }

  @GetMapping("/{id}")
  Verifications.Status status(@PathVariable String id) {
    return verifications.status(id);
  }

  @PostMapping("/{id}/cancel")
  ResponseEntity<ReplicationController.Accepted> cancel(@PathVariable String id) {
    replications.cancel(verifications.find(id).getWorkflowExecutionInfo(), "verification");
    return ResponseEntity.accepted().body(new ReplicationController.Accepted(id));
  }
}
