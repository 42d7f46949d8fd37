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

/**
 * What takes both the store and Temporal: each change of a stream is checked, stored and set going.
 */
@Component
final class StreamService {
  private final StreamRepository streams;
  private final StreamWorkflows runs;
  private final JobAuthorizer admission;
  private final ShortWorkflows errands;

  StreamService(
      StreamRepository streams,
      StreamWorkflows runs,
      JobAuthorizer admission,
      ShortWorkflows errands) {
    this.streams = streams;
    this.runs = runs;
    this.admission = admission;
    this.errands = errands;
  }

  StreamCheck check(StreamSpec sealed, boolean isNew) {
    return errands
        .runForStream(
            StreamCheckWorkflow.class,
            "check-" + sealed.name(),
            StreamCheck.class,
            admission.resolveConnections(sealed),
            isNew,
            streams.all().stream()
                .filter(other -> other.replica() != null && !other.name().equals(sealed.name()))
                .map(admission::resolveConnections)
                .toList())
        .orElseThrow();
  }

  StreamView create(Caller caller, StreamSpec given) {
    StreamSpec stream = streams.sealed(given, null);
    streams.requireFree(stream);
    requireFit(stream, true);
    streams.create(caller, stream);
    runs.begin(stream);
    return runs.view(stream);
  }

  /** A stream that is on is started again, with the new document. */
  StreamView replace(Caller caller, StreamSpec before, StreamSpec given) {
    StreamSpec stream = streams.sealed(given, before);
    requireUnchanged("kafka.prefix", before.prefix(), stream.prefix());
    requireUnchanged("kafka.connect", before.kafka().connect(), stream.kafka().connect());
    if (before.replica() != null && stream.replica() != null) {
      requireUnchanged("replica.schema", before.replica().schema(), stream.replica().schema());
    }
    requireFit(stream, false);
    streams.update(caller, before, stream);
    if (runs.stop(stream)) {
      runs.start(stream);
    }
    return runs.view(stream);
  }

  /** With no table named, the stream starts over from the source's present position. */
  StreamView reload(Caller caller, StreamSpec stream, List<String> tables) {
    if (!tables.isEmpty()) {
      requireReplica(stream);
    }
    boolean wasOn = runs.stop(stream);
    try {
      reset(stream, tables, true);
    } catch (Problem refused) {
      if (wasOn && !tables.isEmpty()) {
        runs.start(stream);
      }
      throw refused;
    }
    streams.note(caller, "reload", stream.name(), String.join(", ", tables));
    if (tables.isEmpty()) {
      runs.begin(stream);
    } else {
      runs.start(stream);
    }
    return runs.view(stream);
  }

  void delete(Caller caller, StreamSpec stream, boolean force) {
    runs.stop(stream);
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
    return errands
        .runForStream(
            DeadLettersWorkflow.class,
            "letters-" + stream.name(),
            DeadLetters.class,
            admission.resolveConnections(stream),
            replay)
        .orElseThrow();
  }

  CutoverWorkflow.Report cutOver(StreamSpec stream, long patienceSeconds) {
    requireReplica(stream);
    requireOn(stream);
    return runs.cutOver(stream, patienceSeconds);
  }

  private void reset(StreamSpec stream, List<String> tables, boolean startsOver) {
    errands.runForStream(
        StreamResetWorkflow.class,
        "reset-" + stream.name(),
        Void.class,
        admission.resolveConnections(stream),
        tables,
        startsOver);
  }

  private void requireFit(StreamSpec stream, boolean isNew) {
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
    if (!runs.view(stream).isOn()) {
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
