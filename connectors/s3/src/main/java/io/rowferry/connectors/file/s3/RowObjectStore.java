package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.file.FileJournal;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.SinkSession;

/** A folder of a bucket that takes an object for each row. */
final class RowObjectStore implements Store<SinkSession> {
  static final String WORK_FOLDER = ".rowferry";

  private final Bucket bucket;
  private final RowObjects shape;
  private final JournalState ledger;

  RowObjectStore(S3Settings settings, RowObjects shape) {
    this.shape = shape;
    bucket = new Bucket(settings);
    ledger =
        new JournalState(
            new FileJournal(new S3Storage(bucket), S3Settings.below(settings.path(), WORK_FOLDER)));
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
    return new RowObjectSink(bucket, shape, ledger.records());
  }

  @Override
  public void close() {
    bucket.close();
  }
}
