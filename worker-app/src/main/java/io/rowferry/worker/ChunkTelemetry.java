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
  public void accept(ChunkTrace trace) {
    Timer.builder("rowferry.chunks")
        .description("Attempts to copy a chunk")
        .tag("outcome", trace.finished() ? "finished" : "stopped")
        .register(meters)
        .record(Duration.between(trace.start(), trace.end()));
    meters.counter("rowferry.rows").increment((double) trace.rows());
    meters.counter("rowferry.bytes").increment((double) trace.bytes());
    span("read chunk", trace.read(), trace);
    span("write chunk", trace.write(), trace);
  }

  /** Reading and writing overlap, so both spans last as long as the chunk. */
  private void span(String name, String statement, ChunkTrace trace) {
    Span span =
        tracer
            .nextSpan()
            .name(name)
            .tag("rowferry.table", trace.table())
            .tag("rowferry.chunk", String.valueOf(trace.chunk()))
            .tag("rowferry.rows", String.valueOf(trace.rows()))
            .tag("rowferry.bytes", String.valueOf(trace.bytes()));
    if (!statement.isEmpty()) {
      span.tag("db.query.text", statement);
    }
    if (!trace.finished()) {
      span.tag("error", "The chunk failed or was stopped.");
    }
    span.start(micros(trace.start())).finish(micros(trace.end()));
  }

  private static long micros(Instant time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time);
  }
}
