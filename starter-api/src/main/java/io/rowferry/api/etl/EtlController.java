package io.rowferry.api.etl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rowferry.api.audit.AuditLog;
import io.rowferry.api.connection.ConnectionRepository;
import io.rowferry.api.problem.Problem;
import io.rowferry.api.request.IdempotencyKeys;
import io.rowferry.api.request.JsonBody;
import io.rowferry.api.security.Caller;
import io.rowferry.api.worker.ShortWorkflows;
import io.rowferry.api.worker.Workers;
import io.rowferry.workflows.etl.EtlBatch;
import io.rowferry.workflows.etl.EtlRecord;
import io.rowferry.workflows.etl.EtlWorkflow;
import io.rowferry.workflows.etl.Refusal;
import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.Transform;
import io.rowferry.workflows.secret.Secrets;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** Takes records, and has a worker store them. */
@Tag(name = "Records")
@RestController
final class EtlController {
  /** How long the sink remembers a batch after its idempotency key has expired. */
  private static final Duration BATCH_RETENTION = Duration.ofHours(1);

  private final EtlSettings settings;
  private final List<Transform> transforms;
  private final ConnectionRepository connections;
  private final IdempotencyKeys idempotencyKeys;
  private final ShortWorkflows shortWorkflows;
  private final Secrets secrets;
  private final AuditLog auditLog;
  private final Workers workers;

  EtlController(
      EtlSettings settings,
      ConnectionRepository connections,
      IdempotencyKeys idempotencyKeys,
      ShortWorkflows shortWorkflows,
      Secrets secrets,
      AuditLog auditLog,
      Workers workers) {
    this.workers = workers;
    this.settings = settings;
    this.transforms = settings.parsed();
    this.connections = connections;
    this.idempotencyKeys = idempotencyKeys;
    this.shortWorkflows = shortWorkflows;
    this.secrets = secrets;
    this.auditLog = auditLog;
  }

  @Operation(
      summary = "Transform records and store all of them, or none, in processed_data",
      requestBody =
          @io.swagger.v3.oas.annotations.parameters.RequestBody(
              content =
                  @Content(
                      mediaType = MediaType.APPLICATION_JSON_VALUE,
                      schema =
                          @Schema(
                              type = "array",
                              example = "[{\"id\": 1, \"name\": \"widget\", \"amount\": 1.005}]"))),
      responses =
          @ApiResponse(
              responseCode = "200",
              description = "One 'Processed: ID' line per record.",
              content = @Content(mediaType = MediaType.TEXT_PLAIN_VALUE)))
  @PostMapping("/api/etl/process")
  ResponseEntity<String> process(
      @AuthenticationPrincipal Caller caller,
      @RequestBody JsonBody body,
      @RequestHeader(name = IdempotencyKeys.HEADER, required = false) @Nullable String key) {
    List<EtlRecord> records = recordsIn(body);
    if (!records.isEmpty()) {
      Instant expiry =
          Instant.now()
              .plus(BATCH_RETENTION)
              .plus(key == null ? Duration.ZERO : IdempotencyKeys.LIFETIME);
      String name =
          idempotencyKeys.claim(
              caller.name(),
              key,
              "records " + body.text(),
              expiry.getEpochSecond() + "-" + UUID.randomUUID());
      EtlBatch batch =
          new EtlBatch(
              name,
              Long.parseLong(name.substring(0, name.indexOf('-'))),
              secrets.sealVerbatim(body.text()),
              transforms,
              Optional.ofNullable(settings.hashKey()).map(secrets::seal).orElse(null),
              sink());
      store(batch);
      auditLog.writeOrLog(
          () -> auditLog.addOnce(caller.name(), "records.post", name, records.size() + " stored"));
    }
    return ResponseEntity.ok()
        .contentType(new MediaType(MediaType.TEXT_PLAIN, UTF_8))
        .body(
            records.stream().map(record -> "Processed: " + record.id() + "\n").collect(joining()));
  }

  private void store(EtlBatch batch) {
    Optional<Refusal> refusal;
    try {
      refusal = shortWorkflows.run(EtlWorkflow.class, "records", Refusal.class, batch);
    } catch (Problem problem) {
      throw problem.getStatusCode() != HttpStatus.SERVICE_UNAVAILABLE
          ? problem
          : new Problem(
              HttpStatus.SERVICE_UNAVAILABLE,
              problem.getBody().getDetail()
                  + " Either all of the records were stored or none was. Repeating the request with the same "
                  + IdempotencyKeys.HEADER
                  + " never stores a record twice.");
    }
    if (refusal.isPresent()) {
      throw problemOf(refusal.get());
    }
  }

  private @Nullable Connection sink() {
    String name = settings.connection();
    if (name != null && !name.isBlank()) {
      return connections
          .endpoint(name)
          .orElseThrow(
              () ->
                  new Problem(
                      HttpStatus.SERVICE_UNAVAILABLE,
                      "Records go to the connection '"
                          + name
                          + "', which does not exist yet. An administrator must save it."));
    }
    // A second attempt on another host would not see what the first has stored.
    if (workers.areOnSeveralHosts()) {
      throw new Problem(
          HttpStatus.SERVICE_UNAVAILABLE,
          "Workers run on several hosts, so records cannot go to a worker's own file. Set ROWFERRY_ETL_CONNECTION.");
    }
    return null;
  }

  private static List<EtlRecord> recordsIn(JsonBody body) {
    if (!body.tree().isArray()) {
      throw new InvalidJobException("", "must be a JSON array of objects, each with an id");
    }
    if (body.tree().size() > EtlRecord.MAX_RECORDS) {
      throw new Problem(
          HttpStatus.CONTENT_TOO_LARGE,
          "A request may have " + EtlRecord.MAX_RECORDS + " records. Send the rest in another.");
    }
    try {
      return EtlRecord.parseAll(body.text());
    } catch (EtlRecord.InvalidRecordException refused) {
      throw problemOf(refused.refusal());
    }
  }

  private static Problem problemOf(Refusal refusal) {
    Problem problem =
        Problem.inField(refusal.field(), refusal.message() + " No record was stored.");
    problem.getBody().setProperty("index", refusal.index());
    return problem;
  }
}
