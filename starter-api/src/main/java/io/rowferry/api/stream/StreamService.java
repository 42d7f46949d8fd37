package io.rowferry.api.stream;

import static java.util.stream.Collectors.joining;

import io.rowferry.api.connection.JobAuthorizer;
import io.rowferry.api.problem.Problem;
import io.rowferry.api.security.Caller;
import io.rowferry.api.worker.ShortWorkflows;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.stream.CutoverWorkflow;
import io.rowferry.workflows.stream.DeadLetters;
import io.rowferry.workflows.stream.DeadLettersWorkflow;
import io.rowferry.workflows.stream.StreamCheck;
import io.rowferry.workflows.stream.StreamCheckWorkflow;
import io.rowferry.workflows.stream.StreamResetWorkflow;
import io.rowferry.workflows.stream.StreamSpec;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Stream operations that update both the metadata store and the workflow. */
@Component
final class StreamService {
  private final StreamRepository streams;
  private final StreamWorkflows workflows;
  private final JobAuthorizer authorizer;
  private final ShortWorkflows shortWorkflows;

  StreamService(
      StreamRepository streams,
      StreamWorkflows workflows,
      JobAuthorizer authorizer,
      ShortWorkflows shortWorkflows) {
    this.streams = streams;
    this.workflows = workflows;
    this.authorizer = authorizer;
    this.shortWorkflows = shortWorkflows;
  }

  StreamCheck check(StreamSpec sealed, boolean isNew) {
    return shortWorkflows
        .runForStream(
            StreamCheckWorkflow.class,
            "check-" + sealed.name(),
            StreamCheck.class,
            authorizer.resolveConnections(sealed),
            isNew,
            streams.all().stream()
                .filter(other -> other.replica() != null && !other.name().equals(sealed.name()))
                .map(authorizer::resolveConnections)
                .toList())
        .orElseThrow();
  }

  StreamView create(Caller caller, StreamSpec given) {
    StreamSpec stream = streams.sealed(given, null);
    streams.requireFree(stream);
    requireNoProblems(stream, true);
    streams.create(caller, stream);
    workflows.begin(stream);
    return workflows.view(stream);
  }

  /** A stream that is on is started again, with the new document. */
  StreamView replace(Caller caller, StreamSpec before, StreamSpec given) {
    StreamSpec stream = streams.sealed(given, before);
    requireUnchanged("transport", before.transport(), stream.transport());
    requireUnchanged("kafka.prefix", before.prefix(), stream.prefix());
    requireUnchanged("kafka.connect", before.kafka().connect(), stream.kafka().connect());
    if (before.replica() != null && stream.replica() != null) {
      requireUnchanged("replica.schema", before.replica().schema(), stream.replica().schema());
    }
    requireNoProblems(stream, false);
    streams.update(caller, before, stream);
    if (workflows.stop(stream)) {
      workflows.start(stream);
    }
    return workflows.view(stream);
  }

  /** With no table named, the stream starts over from the source's present position. */
  StreamView reload(Caller caller, StreamSpec stream, List<String> tables) {
    if (!tables.isEmpty()) {
      requireReplica(stream);
    }
    boolean wasOn = workflows.stop(stream);
    try {
      reset(stream, tables, true);
    } catch (Problem refused) {
      if (wasOn && !tables.isEmpty()) {
        workflows.start(stream);
      }
      throw refused;
    }
    streams.audit(caller, "reload", stream.name(), String.join(", ", tables));
    if (tables.isEmpty()) {
      workflows.begin(stream);
    } else {
      workflows.start(stream);
    }
    return workflows.view(stream);
  }

  void delete(Caller caller, StreamSpec stream, boolean force) {
    workflows.stop(stream);
    try {
      reset(stream, List.of(), false);
    } catch (Problem refused) {
      if (!force) {
        throw new Problem(
            HttpStatus.valueOf(refused.getStatusCode().value()),
            refused.getBody().getDetail()
                + " The stream is stopped and not deleted. With ?force=true it is deleted anyway, and a replication slot that is left keeps the source's WAL until you drop it.");
      }
    }
    streams.delete(caller, stream.name());
  }

  DeadLetters deadLetters(StreamSpec stream, boolean replay) {
    requireReplica(stream);
    if (replay) {
      requireOn(stream);
    }
    return shortWorkflows
        .runForStream(
            DeadLettersWorkflow.class,
            "dead-letters-" + stream.name(),
            DeadLetters.class,
            authorizer.resolveConnections(stream),
            replay)
        .orElseThrow();
  }

  CutoverWorkflow.Report cutOver(StreamSpec stream, long waitSeconds) {
    requireReplica(stream);
    requireOn(stream);
    return workflows.cutOver(stream, waitSeconds);
  }

  private void reset(StreamSpec stream, List<String> tables, boolean startsOver) {
    shortWorkflows.runForStream(
        StreamResetWorkflow.class,
        "reset-" + stream.name(),
        Void.class,
        authorizer.resolveConnections(stream),
        tables,
        startsOver);
  }

  private void requireNoProblems(StreamSpec stream, boolean isNew) {
    List<StreamCheck.Finding> problems = check(stream, isNew).problems();
    if (!problems.isEmpty()) {
      Problem refusal =
          new Problem(
              HttpStatus.UNPROCESSABLE_CONTENT,
              problems.stream().limit(10).map(Object::toString).collect(joining(" ")));
      refusal.getBody().setProperty("problems", problems);
      throw refusal;
    }
  }

  private void requireOn(StreamSpec stream) {
    if (!workflows.view(stream).isOn()) {
      throw new Problem(HttpStatus.CONFLICT, "The stream is not running. Start it first.");
    }
  }

  private static void requireUnchanged(
      String field, @Nullable Object before, @Nullable Object now) {
    if (!Objects.equals(before, now)) {
      throw new InvalidJobException(
          field,
          "cannot be changed, since the stream's position depends on it; create another stream");
    }
  }

  private static void requireReplica(StreamSpec stream) {
    if (stream.replica() == null) {
      throw new Problem(HttpStatus.CONFLICT, "The stream has no replica.");
    }
  }
}
