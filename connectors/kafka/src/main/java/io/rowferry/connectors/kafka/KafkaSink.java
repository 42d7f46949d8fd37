package io.rowferry.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.DirectWrites;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/**
 * Sends each row to Kafka as a JSON message. A chunk is recorded in the ledger only after the
 * brokers have acknowledged all its rows. A retried chunk sends them again.
 */
final class KafkaSink implements SinkSession, DirectWrites, Catalog {
  /** About two of the producer's batches. */
  private static final long PENDING_BYTES_PER_PARTITION = 600_000;

  private static final int MIN_PENDING = 100;

  private final KafkaSettings settings;
  private final String cluster;
  private final SinkTopics topics;
  private final Producer<byte[], byte[]> producer;
  private final JournalLedgerStorage records;
  private final Semaphore acknowledgements = new Semaphore(0);
  private final AtomicReference<@Nullable StoreException> failure = new AtomicReference<>();
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();

  KafkaSink(
      KafkaSettings settings,
      String cluster,
      SinkTopics topics,
      Producer<byte[], byte[]> producer,
      JournalLedgerStorage records) {
    this.cluster = cluster;
    this.topics = topics;
    this.settings = settings;
    this.producer = producer;
    this.records = records;
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE.with(DirectWrites.class, () -> this);
  }

  @Override
  public LedgerStorage records() {
    return records;
  }

  @Override
  public StepLocks locks() {
    return records;
  }

  @Override
  public DdlGenerator ddlGenerator() {
    return new MessageSchemaGenerator(settings);
  }

  @Override
  public Optional<String> tableId(TableName table) {
    return topics.id(settings.topicOf(table));
  }

  @Override
  public void createImplicitly(TableName table) {
    topics.createIfMissing(settings.topicOf(table));
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public String identity() {
    return cluster + "/" + requireNonNullElse(settings.topic(), "");
  }

  @Override
  public List<String> searchPath() {
    return List.of("");
  }

  @Override
  public List<Entry> entries() {
    return List.of();
  }

  @Override
  public Table describe(TableName name) {
    throw StoreException.permanent("A topic has no columns.");
  }

  @Override
  public long load(TableName table, List<Column> columns, RowStream rows) {
    return topics.brokers().call(() -> sendAll(table, columns, rows));
  }

  private long sendAll(TableName table, List<Column> columns, RowStream rows) {
    String topic = settings.topicOf(table);
    checkPartition(topic);
    JsonRows json = new JsonRows(columns, true);
    int[] all = IntStream.range(0, columns.size()).toArray();
    int[] keys =
        IntStream.of(all)
            .filter(column -> MessageSchemaGenerator.isKey(columns.get(column)))
            .toArray();
    byte[] constant = settings.key() == null ? null : settings.key().getBytes(UTF_8);
    boolean wholeMessage = MessageSchemaGenerator.isWholeMessage(columns);
    long sent = 0;
    long bytes = 0;
    int pending = 0;
    try (JsonGenerator generator =
        JsonRows.FACTORY.createGenerator(buffer).setRootValueSeparator(null)) {
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        for (int row = 0; row < batch.rows(); row++) {
          byte[] key =
              constant != null || keys.length == 0
                  ? constant
                  : toJson(json, generator, batch, row, keys);
          byte[] value =
              wholeMessage ? batch.cell(row, 0) : toJson(json, generator, batch, row, all);
          send(new ProducerRecord<>(topic, settings.partition(), key, value));
          bytes += (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
        }
        sent += batch.rows();
        pending += batch.rows() - acknowledgements.drainPermits();
        int excess = (int) Math.max(0, pending - maxPending(topic, bytes / Math.max(1, sent)));
        awaitAcknowledgements(excess);
        pending -= excess;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    awaitAcknowledgements(pending);
    return sent;
  }

  @Override
  public void commit() {
    records.commit();
  }

  @Override
  public void rollback() {
    records.rollback();
  }

  @Override
  public void abort() {
    failure.compareAndSet(null, StoreException.retryable("Stopped."));
  }

  @Override
  public void close() {
    records.rollback();
  }

  /**
   * Fails at once, because the producer would wait a minute for a partition that does not exist.
   */
  private void checkPartition(String topic) {
    Integer partition = settings.partition();
    if (partition != null
        && partition >= KafkaErrors.call(() -> producer.partitionsFor(topic)).size()) {
      throw StoreException.permanent("The topic " + topic + " has no partition " + partition + ".");
    }
  }

  /**
   * Limits the messages that await their acknowledgement. Once batches queue up in the producer,
   * each further message wakes its network thread, and the garbage collector keeps copying them
   * all. With the user's own batching, a limit could leave every batch waiting half full.
   */
  private long maxPending(String topic, long bytesEach) {
    if (settings.tunesBatching()) {
      return Integer.MAX_VALUE;
    }
    int partitions = KafkaErrors.call(() -> producer.partitionsFor(topic)).size();
    return Math.max(MIN_PENDING, partitions * PENDING_BYTES_PER_PARTITION / Math.max(1, bytesEach));
  }

  private byte[] toJson(
      JsonRows json, JsonGenerator generator, RowBatch batch, int row, int[] columns)
      throws IOException {
    buffer.reset();
    json.write(generator, batch, row, columns);
    generator.flush();
    return buffer.toByteArray();
  }

  private void send(ProducerRecord<byte[], byte[]> message) {
    byte[] key = message.key();
    var unused =
        KafkaErrors.call(
            () ->
                producer.send(
                    message,
                    (metadata, error) -> {
                      if (error != null) {
                        StoreException classified = KafkaErrors.classify(error);
                        failure.compareAndSet(
                            null,
                            error instanceof RecordTooLargeException && key != null
                                ? classified.at("row " + new String(key, UTF_8))
                                : classified);
                      }
                      acknowledgements.release();
                    }));
    throwFailure();
  }

  private void awaitAcknowledgements(int pending) {
    while (!KafkaErrors.call(
        () -> acknowledgements.tryAcquire(pending, 100, TimeUnit.MILLISECONDS))) {
      throwFailure();
    }
    throwFailure();
  }

  private void throwFailure() {
    StoreException first = failure.get();
    if (first != null) {
      throw first;
    }
  }
}
