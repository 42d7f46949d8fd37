package io.rowferry.api.replication;

import io.rowferry.api.history.ReplicationStatus;
import io.rowferry.api.history.RunFilter;
import io.rowferry.api.history.RunHistory;
import io.rowferry.api.history.RunPage;
import io.rowferry.api.history.RunRepository;
import io.rowferry.api.request.IdempotencyKeys;
import io.rowferry.api.request.SecretMasks;
import io.rowferry.api.security.Caller;
import io.rowferry.api.store.Paging;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The routes under {@code /api/replications}. */
@Tag(name = "Runs")
@RestController
@RequestMapping(ReplicationController.ROUTE)
public record ReplicationController(
    ReplicationService replications, RunHistory history, RunRepository runs) {
  public static final String ROUTE = "/api/replications";

  @Operation(summary = "Run a job document")
  @PostMapping
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Accepted> submit(
      @AuthenticationPrincipal Caller caller,
      @RequestBody Job job,
      @RequestHeader(name = IdempotencyKeys.HEADER, required = false) @Nullable String key) {
    return Accepted.at(ROUTE, replications.submit(caller, job, key));
  }

  @Operation(
      summary = "List the copies, verifications and migrations, newest first, whoever started them")
  @GetMapping
  RunPage runs(@ParameterObject RunFilter filter, @ParameterObject Paging paging) {
    return runs.list(filter, paging);
  }

  @Operation(summary = "Show a run; 'execution' selects an earlier attempt")
  @GetMapping("/{id}")
  ReplicationStatus status(
      @PathVariable String id, @RequestParam(defaultValue = "") String execution) {
    return history.toShow(id, execution);
  }

  @Operation(summary = "Stop a run and clean up its sink")
  @PostMapping("/{id}/cancel")
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Accepted> cancel(@AuthenticationPrincipal Caller caller, @PathVariable String id) {
    ReplicationStatus run = history.of(id, "");
    replications.cancel(caller, run.kind().noun(), id, run.status(), run.startedBy());
    return Accepted.at(ROUTE, id);
  }

  @Operation(summary = "Let the running chunks finish, and start no others")
  @PostMapping("/{id}/pause")
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Accepted> pauseRun(
      @AuthenticationPrincipal Caller caller, @PathVariable String id) {
    replications.setPaused(caller, history.of(id, ""), true);
    return Accepted.at(ROUTE, id);
  }

  @Operation(summary = "Continue a paused run")
  @PostMapping("/{id}/resume")
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Accepted> resumeRun(
      @AuthenticationPrincipal Caller caller, @PathVariable String id) {
    replications.setPaused(caller, history.of(id, ""), false);
    return Accepted.at(ROUTE, id);
  }

  @Operation(summary = "Show the job of a run that has ended, with *** for its secrets")
  @GetMapping("/{id}/document")
  ResponseEntity<String> runDocument(
      @PathVariable String id, @RequestParam(defaultValue = "") String execution) {
    Job job = replications.jobOf(history.of(id, execution));
    return ResponseEntity.ok()
        .contentType(MediaType.APPLICATION_JSON)
        .body(SecretMasks.hide(JobDocuments.toTree(job).toString()));
  }

  @Operation(summary = "Run the job of an ended run again, from the start")
  @PostMapping("/{id}/rerun")
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Accepted> rerun(
      @AuthenticationPrincipal Caller caller,
      @PathVariable String id,
      @RequestParam(defaultValue = "") String execution,
      @RequestHeader(name = IdempotencyKeys.HEADER, required = false) @Nullable String key) {
    return Accepted.at(ROUTE, replications.rerun(caller, history.of(id, execution), key));
  }

  @Operation(summary = "Compare the source and the sink of an ended run, and repair if asked")
  @PostMapping("/{id}/verify")
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Accepted> verifyRun(
      @AuthenticationPrincipal Caller caller,
      @PathVariable String id,
      @RequestParam(defaultValue = "") String execution,
      @RequestParam(defaultValue = "false") boolean repair,
      @RequestHeader(name = IdempotencyKeys.HEADER, required = false) @Nullable String key) {
    return Accepted.at(
        ROUTE, replications.verifyRun(caller, history.of(id, execution), repair, key));
  }

  @Operation(summary = "Resume a failed or cancelled run")
  @PostMapping("/{id}/retry")
  @ResponseStatus(HttpStatus.ACCEPTED)
  ResponseEntity<Accepted> retry(
      @AuthenticationPrincipal Caller caller,
      @PathVariable String id,
      @RequestParam(defaultValue = "") String execution) {
    replications.retry(caller, id, execution);
    return Accepted.at(ROUTE, id);
  }
}
