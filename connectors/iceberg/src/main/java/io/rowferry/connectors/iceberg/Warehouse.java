package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.FileJournal;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.jspecify.annotations.Nullable;

/** A catalog, the storage of its tables, and Rowferry's ledger beside them. Thread-safe. */
final class Warehouse implements Catalog {
  private static final Pattern UNSAFE_NAME = Pattern.compile("(?s)|\\..*|.*[/\\\\\\x00-\\x1f].*");

  private final IcebergSettings settings;
  private final StorageFileIo io;
  private final org.apache.iceberg.catalog.Catalog catalog;
  private final Optional<SupportsNamespaces> namespaces;
  private final Closeable client;
  private final boolean writable;
  private @Nullable String workFolder;
  private @Nullable JournalState ledger;

  Warehouse(IcebergSettings settings, boolean writable) {
    this.settings = settings;
    this.writable = writable;
    StorageFileIo files = new StorageFileIo(settings);
    io = files;
    if (settings.type() == IcebergSettings.CatalogType.FOLDER) {
      FolderCatalog folder = new FolderCatalog(settings.warehouse().orElseThrow(), files, writable);
      catalog = folder;
      client = folder;
    } else if (settings.type() == IcebergSettings.CatalogType.JDBC) {
      JdbcCatalog jdbc = new JdbcCatalog(properties -> files, null, writable);
      IcebergErrors.run(
          () -> jdbc.initialize(settings.catalogName(), settings.catalogProperties()));
      catalog = jdbc;
      client = jdbc;
    } else {
      RESTSessionCatalog rest =
          new RESTSessionCatalog(
              properties ->
                  HTTPClient.builder(properties)
                      .uri(properties.get("uri"))
                      .withHeaders(org.apache.iceberg.rest.RESTUtil.configHeaders(properties))
                      .build(),
              (context, properties) -> files);
      IcebergErrors.run(
          () -> rest.initialize(settings.catalogName(), settings.catalogProperties()));
      catalog = rest.asCatalog(SessionCatalog.SessionContext.createEmpty());
      client = rest;
    }
    namespaces =
        catalog instanceof SupportsNamespaces supported ? Optional.of(supported) : Optional.empty();
  }

  IcebergSettings settings() {
    return settings;
  }

  StorageFileIo io() {
    return io;
  }

  /** The folder of the ledger, and of the commits that have not reached their tables yet. */
  synchronized String workFolder() {
    if (workFolder == null) {
      String parent =
          settings
              .ledgerParent()
              .or(this::namespaceLocation)
              .orElseThrow(
                  () ->
                      StoreException.permanent(
                          "Rowferry needs a folder for its ledger, and the catalog names none. Give the parameter ledger, such as s3://bucket/path."));
      workFolder = parent + "/.rowferry/iceberg";
    }
    return workFolder;
  }

  /** Opens a new transaction on the ledger. */
  synchronized JournalLedgerStorage records() {
    if (ledger == null) {
      StorageFileIo.Place place = io.place(workFolder());
      ledger = new JournalState(new FileJournal(place.storage(), place.path()));
    }
    return ledger.records();
  }

  Optional<IcebergTable> find(TableName name) {
    return IcebergErrors.call(
        () -> {
          try {
            if (!(catalog.loadTable(identifier(name)) instanceof BaseTable table)) {
              return Optional.empty();
            }
            if (writable && catalog instanceof FolderCatalog folder) {
              folder.checkLocation(identifier(name), table.location());
            }
            return Optional.of(
                new IcebergTable(this, name, table.operations(), table.operations().current()));
          } catch (NoSuchTableException | NoSuchNamespaceException missing) {
            return Optional.empty();
          }
        });
  }

  IcebergTable load(TableName name) {
    return find(name).orElseThrow(() -> missing(name));
  }

  static StoreException missing(TableName name) {
    return StoreException.permanent("The catalog has no table " + name + ".");
  }

  void create(TableName name, Schema schema, PartitionSpec spec, Map<String, String> properties) {
    TableIdentifier table = identifier(name);
    IcebergErrors.run(
        () -> {
          namespaces.ifPresent(known -> createNamespace(known, table.namespace()));
          try {
            catalog
                .buildTable(table, schema)
                .withPartitionSpec(spec)
                .withProperties(properties)
                .create();
          } catch (AlreadyExistsException e) {
            throw StoreException.retryable("Another session has just created " + name + ".");
          }
        });
  }

  void drop(IcebergTable table) {
    IcebergErrors.call(() -> catalog.dropTable(identifier(table.name()), table.ownsItsFiles()));
  }

  /** Throws if the name cannot be the name of a folder. */
  static TableIdentifier identifier(TableName name) {
    String[] levels = name.schema().split("\\.", -1);
    if (Stream.concat(Stream.of(levels), Stream.of(name.name()))
        .anyMatch(UNSAFE_NAME.asMatchPredicate())) {
      throw StoreException.permanent(
          "An Iceberg table cannot be named "
              + name
              + ". A name is also a folder's, so it cannot start with a dot, or have a slash or a control character.");
    }
    return TableIdentifier.of(Namespace.of(levels), name.name());
  }

  @Override
  public String identity() {
    return "iceberg " + settings.identity();
  }

  @Override
  public List<String> searchPath() {
    return List.of(settings.namespace());
  }

  @Override
  public List<Entry> entries() {
    return IcebergErrors.call(
            () ->
                catalog instanceof FolderCatalog folder
                    ? folder.allTables()
                    : tablesBelow(Namespace.empty()))
        .stream()
        .map(
            table ->
                new Entry(
                    new TableName(String.join(".", table.namespace().levels()), table.name()),
                    false,
                    null,
                    false))
        .toList();
  }

  @Override
  public Table describe(TableName name) {
    return load(name).describe(false);
  }

  /** On macOS and Windows, the folders T and t are one. */
  @Override
  public boolean isCaseSensitive() {
    return false;
  }

  void close() {
    try {
      client.close();
    } catch (IOException e) {
      // Nothing is left to send.
    }
    io.closeStorages();
  }

  private List<TableIdentifier> tablesBelow(Namespace parent) {
    List<TableIdentifier> tables = new ArrayList<>();
    try {
      if (!parent.isEmpty()) {
        tables.addAll(catalog.listTables(parent));
      }
      for (Namespace child : namespaces.orElseThrow().listNamespaces(parent)) {
        if (child.length() > parent.length()) {
          tables.addAll(tablesBelow(child));
        }
      }
    } catch (ForbiddenException | NoSuchNamespaceException | BadRequestException hidden) {
      // An account may see only some namespaces, and some catalogs refuse to look for nested ones.
      if (parent.isEmpty()) {
        return catalog.listTables(defaultNamespace());
      }
    }
    return tables;
  }

  private Namespace defaultNamespace() {
    return Namespace.of(settings.namespace().split("\\.", -1));
  }

  private Optional<String> namespaceLocation() {
    return IcebergErrors.call(
        () ->
            namespaces
                .filter(known -> known.namespaceExists(defaultNamespace()))
                .map(known -> known.loadNamespaceMetadata(defaultNamespace()).get("location"))
                .map(IcebergSettings::location));
  }

  private static void createNamespace(SupportsNamespaces catalog, Namespace namespace) {
    try {
      if (!catalog.namespaceExists(namespace)) {
        catalog.createNamespace(namespace);
      }
    } catch (AlreadyExistsException e) {
      // Another session has just created it.
    }
  }
}
