package io.rowferry.activities.etl;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.workflows.etl.EtlBatch;
import io.rowferry.workflows.etl.EtlRecord;
import io.rowferry.workflows.etl.EtlSteps;
import io.rowferry.workflows.etl.Refusal;
import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.secret.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores a batch of records. The rows commit together with a record in the sink's ledger. A retry
 * ends the earlier attempt's session, and then finds either that record or none of the rows.
 */
public record RecordWriter(StorePools stores, Secrets secrets, Attempt attempt)
    implements EtlSteps {
  private static final String SCOPE = "etl";
  private static final String KIND = "batch";
  private static final String EMBEDDED = "processed.sqlite";

  /** Allows for clock differences, and for an attempt that began just before its batch expired. */
  private static final Duration MARGIN = Duration.ofMinutes(10);

  @Override
  public @Nullable Refusal storeRecords(EtlBatch batch) {
    return StepFailures.translating(attempt, () -> refusalOf(batch)).orElse(null);
  }

  private Optional<Refusal> refusalOf(EtlBatch batch) {
    RecordTransforms transforms =
        new RecordTransforms(
            batch.transforms(), secrets.resolve(requireNonNullElse(batch.hashKey(), "none")));
    try {
      List<EtlRecord> records = new ArrayList<>();
      for (EtlRecord record : EtlRecord.parseAll(secrets.resolve(batch.records()))) {
        records.add(transforms.apply(records.size(), record));
      }
      store(batch, records, Optional.ofNullable(batch.sink()).orElseGet(this::embedded));
      return Optional.empty();
    } catch (EtlRecord.InvalidRecordException refused) {
      return Optional.of(refused.refusal());
    }
  }

  private void store(EtlBatch batch, List<EtlRecord> records, Connection connection) {
    boolean able =
        stores.writing(
            connection,
            attempt,
            sink -> (sink.has(Transactions.class) && sink.has(SinkTables.class)));
    if (!able || !stores.createLedger(connection, attempt)) {
      throw unfit();
    }
    try {
      stores.writing(connection, attempt, sink -> commit(sink, batch, records));
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.BAD_ROW) {
        stores.writing(connection, attempt, sink -> findRefusedRecord(sink, batch, records));
      }
      throw e;
    }
  }

  private boolean commit(SinkSession sink, EtlBatch batch, List<EtlRecord> records) {
    if (!sink.records().commitWithRows()) {
      throw unfit();
    }
    ProcessedTable table = new ProcessedTable(sink);
    Instant now = Instant.now();
    forgetExpired(sink, now);
    sink.locks().enter(batch.name(), KIND);
    LedgerStorage.Key key = new LedgerStorage.Key(SCOPE, KIND, batch.name());
    if (sink.records().get(key, LedgerStorage.Lock.NONE).isPresent()) {
      return true;
    }
    if (Instant.now().getEpochSecond() > batch.expires()) {
      throw StoreException.permanent(
          "The request is too old to be checked for duplicates. Send it again.");
    }
    sink.records().insert(Map.of(key, String.valueOf(records.size())));
    table.add(records, 0, now);
    sink.commit();
    return true;
  }

  /**
   * Loads the records one by one, because a bulk loader does not say which it refused. Never
   * commits.
   */
  private static boolean findRefusedRecord(
      SinkSession sink, EtlBatch batch, List<EtlRecord> records) {
    ProcessedTable table = new ProcessedTable(sink);
    sink.locks().enter(batch.name(), KIND);
    for (int index = 0; index < records.size(); index++) {
      try {
        table.add(List.of(records.get(index)), index, Instant.now());
      } catch (StoreException e) {
        if (e.kind() != StoreException.Kind.BAD_ROW) {
          throw e;
        }
        throw new EtlRecord.InvalidRecordException(
            index,
            requireNonNullElse(e.column(), ""),
            "was refused by the sink: " + e.reason().replaceFirst("\\.$", ""));
      }
    }
    return false;
  }

  /** Uses a separate transaction, so that no batch waits for another batch's rows. */
  private static void forgetExpired(SinkSession sink, Instant now) {
    Set<String> expired =
        sink.records()
            .range(SCOPE, KIND, " ", String.valueOf(now.minus(MARGIN).getEpochSecond()))
            .keySet();
    sink.rollback();
    expired.forEach(name -> sink.records().delete(new LedgerStorage.Key(SCOPE, KIND, name)));
    sink.commit();
  }

  private Connection embedded() {
    Path folder = secrets.directory().path();
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw StoreException.permanent(
          "The worker cannot write to " + folder + "; set ROWFERRY_DATA_DIR.");
    }
    return new Connection(
        StorePools.embeddedUrl(folder.resolve(EMBEDDED)), null, null, Map.of(), null);
  }

  private static StoreException unfit() {
    return StoreException.permanent(
        "Records are stored in one transaction, so their connection must be a SQL "
            + "database in which the account may create rowferry_ledger.");
  }
}
