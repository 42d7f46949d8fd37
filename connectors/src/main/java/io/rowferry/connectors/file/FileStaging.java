package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalRecords;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Publishing joins the parts, records the whole, and moves it into place. A repeat finds the
 * record, so rows are never added twice; and a file that is gone cannot be moved by an attempt that
 * wakes late.
 */
record FileStaging(Folder folder, JournalRecords records, JournalState ledger) implements Staging {
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    new Stage(folder, records, staging).create();
  }

  @Override
  public void publish(
      TableName target, TableName staging, List<Column> columns, boolean replacing) {
    Storage storage = folder.storage();
    String path = folder.pathToWrite(target);
    Stage stage = new Stage(folder, records, staging);
    Io.run(
        storage,
        () -> {
          Optional<Stage.Part> earlier = stage.whole();
          Stage.Part whole =
              earlier.isPresent()
                  ? earlier.get()
                  : join(staging, replacing ? Optional.empty() : base(storage, path), columns);
          boolean waiting = storage.find(stage.pathOf(whole)).isPresent();
          Optional<StoredFile> present = base(storage, path);
          if (waiting && (replacing || version(present).equals(whole.base()))) {
            records.validate();
            storage.move(stage.pathOf(whole), path);
          } else if (present.map(StoredFile::size).orElse(0L) != whole.size()) {
            throw StoreException.permanent(
                path + " was changed by someone else while it was published. Run the job again.");
          }
        });
  }

  @Override
  public boolean mayBePublished(TableName staging) {
    return new Stage(folder, records, staging).whole().isPresent();
  }

  @Override
  public void insertAll(TableName target, TableName staging, List<String> columns) {
    throw new UnsupportedOperationException("A file is published with its columns' types.");
  }

  @Override
  public void replace(TableName target, TableName staging, List<String> columns) {
    throw new UnsupportedOperationException("A file is published with its columns' types.");
  }

  /** The file that rows are added to. An empty one is as good as none. */
  static Optional<StoredFile> base(Storage storage, String path) throws IOException {
    return storage.find(path).filter(file -> file.size() > 0);
  }

  private Stage.Part join(TableName staging, Optional<StoredFile> base, List<Column> columns)
      throws IOException {
    JournalRecords apart = ledger.records();
    Stage stage = new Stage(folder, apart, staging);
    Map<StoredFile, Long> parts = stage.rowsByPart();
    if (parts.size() != stage.chunks() || parts.isEmpty()) {
      throw StoreException.passing("The staged rows were lost.");
    }
    String path =
        folder
            .format(folder.typeToWrite())
            .join(base.orElse(null), List.copyOf(parts.keySet()), columns, stage.newPath());
    StoredFile file = folder.storage().find(path).orElseThrow(() -> new NoSuchFileException(path));
    Stage.Part whole =
        new Stage.Part(
            file.name(),
            parts.values().stream().mapToLong(Long::longValue).sum(),
            file.size(),
            version(base));
    stage.addWhole(whole);
    records.validate();
    apart.commit();
    return whole;
  }

  private static String version(Optional<StoredFile> file) {
    return file.map(found -> found.size() + "-" + found.version()).orElse("");
  }
}
