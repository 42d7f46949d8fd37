package io.rowferry.connectors.file;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.LocalPathUrls;
import io.rowferry.connectors.ParameterNames;
import io.rowferry.connectors.Session;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The connector for files. It combines any file format with any {@link StorageProvider}. */
public final class FileConnector implements Connector {
  /** A step reads many ledger records in a row, and each listing of a bucket is a request. */
  private static final Duration LISTING_REUSE = Duration.ofMillis(200);

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE.with(LocalPathUrls.class, () -> () -> List.of("file:"));
  }

  @Override
  public List<String> urlPrefixes() {
    return storages().map(StorageProvider::urlPrefix).toList();
  }

  @Override
  public Store<SourceSession> openSource(StoreAddress given) {
    StoreAddress address = checked(given);
    FileTypes types = new FileTypes(address);
    StorageProvider.Opened opened = provider(address).open(address);
    return new FileStore<>(
        opened.storage(), storage -> new FileSource(new FileTables(storage, opened.path(), types)));
  }

  @Override
  public Store<SinkSession> openSink(StoreAddress given) {
    StoreAddress address = checked(given);
    Optional<Store<SinkSession>> own = provider(address).openOwnSink(address);
    if (own.isPresent() && new FileTypes(address).feedSettings().requested()) {
      own.get().close();
      throw StoreException.permanent(
          "A sink with one object for each row has no feed or partitions.");
    }
    return own.orElseGet(() -> openFiles(address));
  }

  private static Store<SinkSession> openFiles(StoreAddress address) {
    FileTypes types = new FileTypes(address);
    StorageProvider.Opened opened = provider(address).open(address);
    // Keep a ledger for each work folder. A URL can change from a file to a folder while a worker
    // runs.
    Map<String, JournalState> ledgers = new ConcurrentHashMap<>();
    EarlyJoins earlyJoins = new EarlyJoins();
    return new FileStore<>(
        opened.storage(),
        storage -> {
          FileTables fileTables = new FileTables(storage, opened.path(), types);
          return new FileSink(
              fileTables,
              ledgers.computeIfAbsent(
                  fileTables.workPath(),
                  path ->
                      new JournalState(
                          new FileJournal(opened.storage(), path),
                          opened.storage().onOneHost() ? Duration.ZERO : LISTING_REUSE)),
              earlyJoins);
        });
  }

  private static StoreAddress checked(StoreAddress given) {
    StorageProvider provider = provider(given);
    StoreAddress address =
        new StoreAddress(
            given.url(),
            given.user(),
            given.password(),
            provider.resolveAliases(given.parameters()),
            given.fileFormat());
    List<String> known =
        Stream.concat(
                provider.parameters().stream(), new FileTypes(address).parameterNames().stream())
            .toList();
    new ParameterNames("files", known, true).refuseUnknown(address.parameters().keySet());
    return address;
  }

  private static StorageProvider provider(StoreAddress address) {
    return storages()
        .filter(one -> address.url().startsWith(one.urlPrefix()))
        .findAny()
        .orElseThrow();
  }

  private static Stream<StorageProvider> storages() {
    return ServiceLoader.load(StorageProvider.class).stream().map(ServiceLoader.Provider::get);
  }

  private record FileStore<S extends Session>(
      Storage storage, Function<CancellableStorage, S> sessions) implements Store<S> {
    @Override
    public String engine() {
      return "file";
    }

    @Override
    public boolean onOneHost() {
      return storage.onOneHost();
    }

    @Override
    public S session() {
      return sessions.apply(new CancellableStorage(storage));
    }

    @Override
    public void close() {
      storage.close();
    }
  }
}
