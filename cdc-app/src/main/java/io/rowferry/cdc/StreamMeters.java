package io.rowferry.cdc;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.rowferry.activities.stream.StreamMonitor;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Shows each stream that runs here in the metrics. */
@Component
record StreamMeters(MeterRegistry registry) {
  /** Returns an action that removes the stream's meters. */
  Runnable register(String stream, StreamMonitor monitor) {
    Tags tags = Tags.of("stream", stream);
    List<Meter> meters =
        List.of(
            FunctionCounter.builder(
                    "rowferry.cdc.published", monitor.published, LongAdder::doubleValue)
                .description("Changes handed to the transport")
                .tags(tags)
                .register(registry),
            FunctionCounter.builder("rowferry.cdc.applied", monitor.applied, LongAdder::doubleValue)
                .description("Changes applied to the replica")
                .tags(tags)
                .register(registry),
            gauge(
                "lag.seconds",
                "Age of the oldest change that has not arrived",
                tags,
                () -> monitor.progress().lagMillis() / 1000.0),
            gauge(
                "changes.per.second",
                "Rate over the last five seconds",
                tags,
                () -> monitor.progress().changesPerSecond()),
            gauge(
                "retained.bytes",
                "Log that the source keeps for the stream",
                tags,
                () -> requireNonNullElse(monitor.progress().retainedBytes(), Double.NaN)),
            gauge(
                "dead.letters",
                "Refused changes that the replica still lacks",
                tags,
                () -> monitor.progress().deadLetters()),
            gauge(
                "waiting",
                "Outages and refused changes that the stream is waiting for",
                tags,
                () -> monitor.progress().waitingFor().size()));
    return () -> meters.forEach(registry::remove);
  }

  private Meter gauge(String name, String description, Tags tags, Supplier<Number> value) {
    return Gauge.builder("rowferry.cdc." + name, value)
        .description(description)
        .tags(tags)
        .register(registry);
  }
}
