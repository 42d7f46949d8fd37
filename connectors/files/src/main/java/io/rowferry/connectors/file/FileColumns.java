package io.rowferry.connectors.file;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the columns of one table: those in its files, and those in the names of their folders.
 *
 * @param listed the job's select list; empty for all columns
 */
record FileColumns(FileTables folder, List<StoredFile> files, List<String> listed) {
  private static final Pattern LISTED_NAME =
      Pattern.compile("\\G\\s*(?:\"((?:[^\"]|\"\")+)\"|`([^`]+)`|([^,\"]*[^,\"\\s]))\\s*(?:,|$)");

  /** Empty for all columns. */
  static List<String> names(Selection selection) {
    String list = requireNonNullElse(selection.projection(), "*").strip();
    List<String> names = new ArrayList<>();
    Matcher name = LISTED_NAME.matcher(list);
    for (int end = 0; end < list.length() && !list.equals("*"); end = name.end()) {
      if (!name.find()) {
        throw StoreException.permanent(
            "The columns '" + list + "' are not names with commas between them.");
      }
      names.add(
          name.group(1) != null
              ? name.group(1).replace("\"\"", "\"")
              : requireNonNullElse(name.group(2), name.group(3)));
    }
    return names;
  }

  /** {@code expected} is as in {@link FileFormat#columns}. */
  List<Column> find(List<Column> expected) {
    List<Column> partitions = folder.partitions().columns(files);
    FileFormat plain = folder.format(folder.typeOf(files.get(0)));
    Optional<FileFormat> naming = plain.naming(ownNames());
    FileFormat format = naming.orElse(plain);
    List<Column> ownExpected =
        expected.stream().filter(column -> !has(partitions, column.name())).toList();
    List<Column> own =
        (expected.isEmpty() && !format.namesColumns()
                ? new BlankFiles(folder).columnsOf(files)
                : Optional.<List<Column>>empty())
            .orElseGet(() -> describe(format, files, ownExpected));
    List<Column> all = new ArrayList<>(own);
    for (Column partition : partitions) {
      if (has(own, partition.name())) {
        checkInEveryFile(format, partition.name(), ownExpected);
      } else {
        all.add(partition);
      }
    }
    if (listed.isEmpty()) {
      return all;
    }
    Table table = Table.of(new TableName("", ""), Table.Storage.ORDINARY, all);
    return listed.stream()
        .map(
            name ->
                table
                    .column(name)
                    .orElseThrow(
                        () ->
                            StoreException.permanent(
                                "It has no column "
                                    + name
                                    + "; a file's select list takes names alone.")))
        .toList();
  }

  /** The select list without the columns that folders give. */
  List<String> ownNames() {
    List<Column> partitions = folder.partitions().columns(files);
    return listed.stream().filter(name -> !has(partitions, name)).toList();
  }

  /** The files' own values are used, so the rows of a file that has none would get NULL. */
  private void checkInEveryFile(FileFormat format, String name, List<Column> expected) {
    for (StoredFile file : files) {
      if (!new BlankFiles(folder).areAll(List.of(file))
          && !has(describe(format, List.of(file), expected), name)) {
        throw StoreException.permanent(
            ("The column %s is in the names of folders and in some files, but not in %s. Load the"
                    + " two kinds of file in separate jobs.")
                .formatted(name, file.path()));
      }
    }
  }

  private List<Column> describe(FileFormat format, List<StoredFile> some, List<Column> expected) {
    StorageErrors.Work<List<Column>> describe = () -> format.columns(some, expected);
    return some.size() == 1
        ? StorageErrors.on(some.get(0), describe)
        : StorageErrors.call(folder.storage(), describe);
  }

  private static boolean has(List<Column> columns, String name) {
    return columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
  }
}
