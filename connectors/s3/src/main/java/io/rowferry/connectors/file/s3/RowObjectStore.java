package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.file.FileJournal;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.SinkSession;

/** The store for a bucket folder that receives one object for each row. */
final class RowObjectStore implements Store<SinkSession> {
  static final String WORK_FOLDER = ".rowferry";

  private final Bucket bucket;
  private final RowObjects mapping;
  private final JournalState ledger;

  RowObjectStore(S3Settings settings, RowObjects mapping) {
    this.mapping = mapping;
    bucket = new Bucket(settings);
    ledger =
        new JournalState(
            new FileJournal(new S3Storage(bucket), S3Settings.join(settings.path(), WORK_FOLDER)));
  }

  @Override
  public String engine() {
    return "s3";
  }

  @Override
  public boolean onOneHost() {
    return false;
  }

  @Override
  public SinkSession session() {
    return new RowObjectSink(bucket, mapping, ledger.records());
  }

  @Override
  public void close() {
    bucket.close();
  }
}
