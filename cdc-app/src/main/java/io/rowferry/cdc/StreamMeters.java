package io.rowferry.cdc;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.rowferry.cdc.watch.StreamMonitor;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Shows each stream that runs here in the metrics. */
@Component
record StreamMeters(MeterRegistry registry) {
  /** Gives what takes the stream's meters away again. */
  Runnable register(String stream, StreamMonitor gauges) {
    Tags tags = Tags.of("stream", stream);
    List<Meter> meters =
        List.of(
            FunctionCounter.builder(
                    "rowferry.cdc.published", gauges.published, LongAdder::doubleValue)
                .description("Changes put into Kafka")
                .tags(tags)
                .register(registry),
            FunctionCounter.builder("rowferry.cdc.applied", gauges.applied, LongAdder::doubleValue)
                .description("Changes given to the replica")
                .tags(tags)
                .register(registry),
            gauge(
                "lag.seconds",
                "Age of the oldest change that has not arrived",
                tags,
                () -> gauges.pulse().lagMillis() / 1000.0),
            gauge(
                "changes.per.second",
                "Rate over the last five seconds",
                tags,
                () -> gauges.pulse().changesPerSecond()),
            gauge(
                "retained.bytes",
                "Log that the source keeps for the stream",
                tags,
                () -> requireNonNullElse(gauges.pulse().retainedBytes(), Double.NaN)),
            gauge(
                "dead.letters",
                "Refused changes that the replica still lacks",
                tags,
                () -> gauges.pulse().deadLetters()),
            gauge(
                "waiting",
                "Outages and refusals that are being waited out",
                tags,
                () -> gauges.pulse().waitingFor().size()));
    return () -> meters.forEach(registry::remove);
  }

  private Meter gauge(String name, String description, Tags tags, Supplier<Number> value) {
    return Gauge.builder("rowferry.cdc." + name, value)
        .description(description)
        .tags(tags)
        .register(registry);
  }
}
