package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A catalog without a server. Each table is the folder {@code namespace/table}, as in Iceberg's
 * Hadoop catalog.
 */
final class FolderCatalog extends BaseMetastoreCatalog {
  private static final Pattern VERSION_FILE =
      Pattern.compile("(?s)(?!\\.)(.+)/([^/]+)/metadata/v\\d+(\\.gz)?\\.metadata\\.json");
  private static final int MAX_NAMESPACE_LEVELS = 4;

  private final String root;
  private final StorageFileIo io;
  private final boolean writable;

  FolderCatalog(String root, StorageFileIo io, boolean writable) {
    this.root = root;
    this.io = io;
    this.writable = writable;
  }

  List<TableIdentifier> allTables() {
    return io.at(
        root,
        (storage, path) ->
            storage.onOneHost() ? localTables(Path.of(path)) : tablesIn(storage, path));
  }

  /** The metadata has absolute paths, so a write to a copy would change the original's files. */
  void checkLocation(TableIdentifier table, String location) {
    String own = defaultWarehouseLocation(table);
    if (!own.equals(location) && !normalized(own).equals(normalized(location))) {
      throw StoreException.permanent(
          "The table in "
              + own
              + " was copied or moved from "
              + location
              + ", and its metadata still refers to the files there. Use that folder, or delete this one so that the table is loaded again.");
    }
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return allTables().stream().filter(table -> table.namespace().equals(namespace)).toList();
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    FolderOperations operations = newTableOps(table);
    TableMetadata last = operations.refresh();
    if (last != null) {
      operations.deleteVersions();
      if (purge) {
        CatalogUtil.dropTableData(io, last);
      }
    }
    return last != null;
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException("A table in a folder cannot be renamed.");
  }

  @Override
  public String name() {
    return "folder";
  }

  @Override
  protected FolderOperations newTableOps(TableIdentifier table) {
    return new FolderOperations(defaultWarehouseLocation(table), io, writable);
  }

  /** Otherwise a missing table named "files" or "history" would be taken for a view of metadata. */
  @Override
  protected boolean isValidMetadataIdentifier(TableIdentifier table) {
    return false;
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    return root + "/" + String.join("/", table.namespace().levels()) + "/" + table.name();
  }

  private static String normalized(String location) {
    return IcebergSettings.location(location).replaceFirst("^s3[an]:", "s3:");
  }

  private static List<TableIdentifier> tablesIn(Storage storage, String path) throws IOException {
    return storage.list(path, true).stream()
        .map(
            file ->
                VERSION_FILE.matcher(file.path().substring(path.isEmpty() ? 0 : path.length() + 1)))
        .filter(Matcher::matches)
        .map(file -> TableIdentifier.of(Namespace.of(file.group(1).split("/", -1)), file.group(2)))
        .distinct()
        .toList();
  }

  private List<TableIdentifier> localTables(Path folder) throws IOException {
    List<TableIdentifier> tables = new ArrayList<>();
    addLocalTables(folder, List.of(), tables);
    return tables;
  }

  /** Unlike a recursive listing, it does not visit the tables' data files. */
  private void addLocalTables(Path folder, List<String> levels, List<TableIdentifier> tables)
      throws IOException {
    if (levels.size() > MAX_NAMESPACE_LEVELS || !Files.isDirectory(folder)) {
      return;
    }
    List<Path> children;
    try (Stream<Path> all = Files.list(folder)) {
      children =
          all.filter(child -> !child.getFileName().toString().startsWith("."))
              .filter(Files::isDirectory)
              .filter(Files::isReadable)
              .sorted()
              .toList();
    }
    for (Path child : children) {
      List<String> path =
          Stream.concat(levels.stream(), Stream.of(child.getFileName().toString())).toList();
      TableIdentifier table = TableIdentifier.of(path.toArray(String[]::new));
      if (!levels.isEmpty() && newTableOps(table).exists()) {
        tables.add(table);
      } else {
        addLocalTables(child, path, tables);
      }
    }
  }
}
