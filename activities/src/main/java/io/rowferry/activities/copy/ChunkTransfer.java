package io.rowferry.activities.copy;

import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.SkippedRows;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.ChunkTrace;
import io.rowferry.activities.value.OversizedRows;
import io.rowferry.activities.value.RowConverter;
import io.rowferry.activities.value.TypedColumns;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.TypedWriter;
import io.rowferry.connectors.sink.WireWriter;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.TypedReader;
import io.rowferry.connectors.source.WireReader;
import io.rowferry.workflows.run.Run;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves one chunk's rows inside the sink's transaction. One thread is enough, because socket
 * buffers let both servers keep working while it converts a batch.
 */
final class ChunkTransfer {
  private final Run run;
  private final TablePlan table;
  private final TablePlan.Load load;
  private final String bounds;
  private final boolean scansKeys;
  private final RowConverter converter;
  private final BandwidthLimiter limiter;

  private final int chunk;
  private @Nullable ChunkChecksum checksum;
  private long skipped;

  ChunkTransfer(Run run, String hashKey, Attempt attempt, TablePlan table, Task.Chunk chunk) {
    this.run = run;
    this.table = table;
    this.load = table.loadOf(chunk.number());

    this.chunk = chunk.number();
    this.bounds = chunk.bounds();
    this.scansKeys = table.scansKeys(chunk.number());
    this.converter = new RowConverter(load.mapping(), hashKey);
    this.limiter = new BandwidthLimiter(attempt, run.job().bandwidthThrottling(), !scansKeys);
  }

  Ledger.Copied run(
      SourceSession source,
      SinkSession sink,
      boolean isolateBadRows,
      String instant,
      Consumer<ChunkTrace> traces) {
    Instant start = Instant.now();
    Ledger.Copied copied = null;
    try {
      copied = move(source, sink, isolateBadRows, instant);
      new SkippedRows(sink, run.id()).record(chunk, skipped);
      return copied;
    } finally {
      traces.accept(
          new ChunkTrace(
              table.sink().toString(),
              chunk,
              start,
              Instant.now(),
              copied == null ? 0 : copied.rows(),
              limiter.bytes(),
              source.bulkStatement(),
              sink.bulkStatement(),
              copied != null));
    }
  }

  private Ledger.Copied move(
      SourceSession source, SinkSession sink, boolean isolateBadRows, String instant) {
    boolean typed = !isolateBadRows && usesTypedCells(source, sink);
    // The ledger is in the sink, which must not hold even a checksum of masked values.
    if (!instant.isEmpty()
        && ChunkChecksum.serves(load, sink)
        && load.mapping().maskedSources().isEmpty()) {
      checksum = new ChunkChecksum(typed);
    }
    OversizedRows oversized = new OversizedRows(load.mapping());
    if (isolateBadRows) {
      RejectedRows rejects = new RejectedRows(run, table, load.mapping(), converter, !scansKeys);
      long rows =
          oversized.explaining(
              read(source, typed), new BisectingWriter(sink, load, converter, rejects)::write);
      return new Ledger.Copied(
          rows, limiter.bytes(), rejects.count(), instant, checksum(), converter.changed());
    }
    long rows =
        load.passThrough() && checksum == null
            ? passThrough(source, sink)
            : oversized.explaining(read(source, typed), batches -> convert(batches, sink));
    return new Ledger.Copied(rows, limiter.bytes(), 0, instant, checksum(), converter.changed());
  }

  private boolean usesTypedCells(SourceSession source, SinkSession sink) {
    return source.has(TypedReader.class)
        && sink.has(TypedWriter.class)
        && !TypedColumns.of(load.mapping()).isEmpty()
        && sink.get(TypedWriter.class).acceptsTypedCells(load.target());
  }

  private String checksum() {
    return checksum == null ? "" : checksum.value();
  }

  private long passThrough(SourceSession source, SinkSession sink) {
    WireStream wire =
        fromSource(() -> source.get(WireReader.class).read(load.mapping().selection(), bounds));
    return sink.get(WireWriter.class)
        .load(
            load.target(),
            load.mapping().targets(),
            new WireStream() {
              @Override
              public @Nullable ByteBuffer next() {
                long before = wire.rows();
                Optional<ByteBuffer> next = fromSource(() -> Optional.ofNullable(wire.next()));
                next.ifPresent(bytes -> limiter.count(wire.rows() - before, bytes.limit()));
                return next.orElse(null);
              }

              @Override
              public long rows() {
                return wire.rows();
              }
            });
  }

  private long convert(RowStream rows, SinkSession sink) {
    return sink.load(
        load.target(),
        load.mapping().targets(),
        () -> {
          RowBatch batch = rows.next();
          if (batch != null) {
            for (RowConverter.Refusal refusal : converter.apply(batch)) {
              throw RejectedRows.failure(
                  converter.identify(batch, refusal.row()),
                  refusal.column(),
                  refusal.reason(),
                  refusal.remedy(),
                  sink.has(Savepoints.class));
            }
          }
          return batch;
        });
  }

  private RowStream read(SourceSession source, boolean typed) {
    RowStream rows =
        fromSource(() -> ChunkRows.read(source, run.job(), load.mapping(), bounds, typed));
    return () -> {
      Optional<RowBatch> next = fromSource(() -> Optional.ofNullable(rows.next()));
      next.ifPresent(batch -> limiter.count(batch.rows(), batch.sizeInBytes()));
      skipped = rows.skipped();
      if (checksum != null) {
        next.ifPresent(checksum::add);
      }
      return next.orElse(null);
    };
  }

  /**
   * Makes a source error, such as a division by zero, fail the run. It must not count as a rejected
   * row.
   */
  private <T> T fromSource(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (StoreException e) {
      throw (e.kind() == StoreException.Kind.BAD_ROW ? StoreException.permanent(e.reason()) : e)
          .at("reading " + table.source());
    }
  }
}
