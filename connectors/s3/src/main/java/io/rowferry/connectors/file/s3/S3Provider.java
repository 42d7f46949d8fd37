package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.file.StorageProvider;
import io.rowferry.connectors.sink.SinkSession;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** {@code s3://endpoint[:port]/bucket[/path]}. */
public final class S3Provider implements StorageProvider {
  /** The names that ReplicaDB's manual has for S3 alone. */
  private static final Map<String, String> OLDER_NAMES =
      Map.of(
          "csv.keyFileName", "keyFileName",
          "csv.FieldSeparator", "format.delimiter",
          "csv.TextDelimiter", "format.quote",
          "csv.LineDelimiter", "format.recordSeparator",
          "csv.Header", "format.firstRecordAsHeader");

  private static final String ALWAYS_QUOTE = "csv.AlwaysDelimitText";

  @Override
  public String urlPrefix() {
    return "s3:";
  }

  @Override
  public Map<String, String> inUsualNames(Map<String, String> parameters) {
    FileParameters given = new FileParameters(parameters);
    Map<String, String> usual = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    usual.putAll(parameters);
    OLDER_NAMES.forEach(
        (older, name) -> {
          usual.remove(older);
          given.text(older).ifPresent(value -> usual.put(name, value));
        });
    usual.remove(ALWAYS_QUOTE);
    if (given.flag(ALWAYS_QUOTE).orElse(false)) {
      usual.put("format.quoteMode", "ALL_NON_NULL");
    }
    return usual;
  }

  @Override
  public boolean takes(String parameter) {
    return S3Settings.PARAMETERS.stream().anyMatch(parameter::equalsIgnoreCase);
  }

  @Override
  public Opened open(StoreAddress address) {
    if (new FileParameters(address.parameters()).flag(RowObjects.IS_OBJECT).orElse(false)) {
      throw StoreException.permanent(
          RowObjects.IS_OBJECT + " is for a sink, which can be neither copied from nor verified.");
    }
    S3Settings settings = S3Settings.of(address);
    return new Opened(new S3Storage(new Bucket(settings)), settings.path());
  }

  @Override
  public Optional<Store<SinkSession>> openOwnSink(StoreAddress address) {
    return RowObjects.of(new FileParameters(address.parameters()))
        .map(shape -> new RowObjectStore(S3Settings.of(address), shape));
  }
}
