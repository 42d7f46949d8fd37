package io.rowferry.worker;

import brave.Span;
import brave.Tracer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.rowferry.activities.step.ChunkTrace;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Consumer;

/** Counts each chunk, and adds its two statements to the trace of the activity that ran them. */
record ChunkTelemetry(Tracer tracer, MeterRegistry meters) implements Consumer<ChunkTrace> {
  @Override
  public void accept(ChunkTrace passage) {
    Timer.builder("rowferry.chunks")
        .description("Attempts to copy a chunk")
        .tag("outcome", passage.finished() ? "finished" : "stopped")
        .register(meters)
        .record(Duration.between(passage.start(), passage.end()));
    meters.counter("rowferry.rows").increment((double) passage.rows());
    meters.counter("rowferry.bytes").increment((double) passage.bytes());
    span("read chunk", passage.read(), passage);
    span("write chunk", passage.write(), passage);
  }

  /** Reading and writing overlap, so both spans last as long as the chunk. */
  private void span(String name, String statement, ChunkTrace passage) {
    Span span =
        tracer
            .nextSpan()
            .name(name)
            .tag("rowferry.table", passage.table())
            .tag("rowferry.chunk", String.valueOf(passage.chunk()))
            .tag("rowferry.rows", String.valueOf(passage.rows()))
            .tag("rowferry.bytes", String.valueOf(passage.bytes()));
    if (!statement.isEmpty()) {
      span.tag("db.query.text", statement);
    }
    if (!passage.finished()) {
      span.tag("error", "The chunk failed or was stopped.");
    }
    span.start(micros(passage.start())).finish(micros(passage.end()));
  }

  private static long micros(Instant time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time);
  }
}
