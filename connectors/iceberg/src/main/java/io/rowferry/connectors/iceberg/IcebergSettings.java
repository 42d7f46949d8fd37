package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.ParameterNames;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The settings from an Iceberg URL and its parameters. */
final class IcebergSettings {
  private static final String PARTITION_BY = "partitionBy";
  private static final List<String> S3 =
      List.of("accessKey", "secretKey", "sessionToken", "region", "secure-connection", "partSize");
  private static final List<String> GENERAL =
      List.of("namespace", PARTITION_BY, "commitSeconds", "keepSnapshotMinutes");
  private static final List<String> SERVER = List.of("warehouse", "ledger", "endpoint");
  private static final List<String> REST =
      List.of("token", "credential", "scope", "oauth2-server-uri", "prefix");
  private static final Pattern BUCKET_URL = Pattern.compile("(?s)s3://([^/]+)/([^/].*)");
  private static final Pattern SCHEME = Pattern.compile("(?s)[a-zA-Z][\\w+]+:.*");

  /** Where the list of tables is kept. */
  enum CatalogType {
    FOLDER,
    REST,
    JDBC
  }

  private final StoreAddress address;
  private final String target;
  private final CatalogType type;
  private final Map<String, String> parameters;
  private final Optional<String> warehouse;
  private final String endpoint;
  private final Duration commitInterval;
  private final Duration keepSnapshots;

  IcebergSettings(StoreAddress address) {
    this.address = address;
    parameters = address.parameters();
    target = address.url().substring(IcebergConnector.PREFIX.length());
    type =
        target.startsWith("jdbc:")
            ? CatalogType.JDBC
            : target.matches("(?s)https?://.*") ? CatalogType.REST : CatalogType.FOLDER;
    refuseUnknownParameters();
    if (type == CatalogType.REST
        && (address.user() != null
            || address.password() != null
            || target.matches("(?s)\\w+://[^/]*@.*|.*\\?.*"))) {
      throw StoreException.permanent(
          "A REST catalog takes no user, password or settings in its URL. Give the parameter token or credential.");
    }
    if (target.startsWith("jdbc:duckdb:")) {
      throw StoreException.permanent(
          "A JDBC catalog cannot be in DuckDB, which only one process may write. Use SQLite or a server.");
    }
    Matcher bucket = BUCKET_URL.matcher(target);
    if (type != CatalogType.FOLDER) {
      warehouse = parameter("warehouse");
      endpoint =
          parameter("endpoint")
              .orElse("s3." + parameter("region").orElse("us-east-1") + ".amazonaws.com");
    } else if (bucket.matches() && !target.matches("(?s).*[?@].*")) {
      warehouse = Optional.of(location("s3://" + bucket.group(2)));
      endpoint = bucket.group(1);
    } else if (target.isBlank()
        || target.startsWith("//")
        || (SCHEME.matcher(target).matches() && !target.startsWith("file:"))) {
      throw StoreException.permanent(
          "An Iceberg URL is iceberg:PATH, iceberg:s3://endpoint/bucket/path, iceberg:https://catalog or iceberg:jdbc:…. Give any settings as parameters.");
    } else {
      warehouse = Optional.of(location(target));
      endpoint = "";
    }
    if (type == CatalogType.JDBC && warehouse.isEmpty()) {
      throw StoreException.permanent(
          "A JDBC catalog needs the parameter warehouse, which is a folder or s3://bucket/path.");
    }
    commitInterval = Duration.ofSeconds(number("commitSeconds", 30, 3600));
    keepSnapshots = Duration.ofMinutes(number("keepSnapshotMinutes", 360, 5_000_000));
    parameters.keySet().stream()
        .filter(name -> name.startsWith(PARTITION_BY))
        .forEach(name -> PartitionTerm.parse(parameter(name).orElse("")));
  }

  /**
   * Writes a folder as Iceberg's metadata does: an absolute URL without escapes or a last slash.
   */
  static String location(String folder) {
    if (folder.matches("(?s)s3[an]?://.+")) {
      return folder.replaceFirst("/+$", "");
    }
    Path path = Path.of(folder.replaceFirst("^file:(//(?=/))?", "")).toAbsolutePath().normalize();
    return "file://" + real(path).toString().replace('\\', '/').replaceFirst("^(?!/)", "/");
  }

  CatalogType type() {
    return type;
  }

  /** The catalog's own URL. */
  String target() {
    return target;
  }

  /** For a REST catalog, this may be a name and not a folder. */
  Optional<String> warehouse() {
    return warehouse;
  }

  /**
   * The folder that the user has chosen for the ledger, or else the warehouse if it is a folder.
   */
  Optional<String> ledgerParent() {
    return parameter("ledger")
        .or(
            () ->
                warehouse.filter(
                    name -> type != CatalogType.REST || name.matches("(?s)(/|file:|s3[an]?://).*")))
        .map(IcebergSettings::location);
  }

  String namespace() {
    return parameter("namespace").orElse("default");
  }

  Duration commitInterval() {
    return commitInterval;
  }

  Duration keepSnapshots() {
    return keepSnapshots;
  }

  List<PartitionTerm> partitioning(TableName table) {
    return PartitionTerm.parse(
        parameter(PARTITION_BY + "." + table)
            .or(() -> parameter(PARTITION_BY + "." + table.name()))
            .or(() -> parameter(PARTITION_BY))
            .orElse(""));
  }

  boolean isOnOneHost() {
    return target.startsWith("jdbc:sqlite:")
        || ledgerParent().filter(folder -> folder.startsWith("file:")).isPresent();
  }

  /** Equal for two addresses of one catalog. It has no secret. */
  String identity() {
    return switch (type) {
      case FOLDER -> endpoint + " " + warehouse.orElseThrow();
      case REST -> target + " " + warehouse.orElse("") + " " + parameter("prefix").orElse("");
      case JDBC ->
          target.replaceFirst("(?s)[?;].*", "").replaceFirst("//.*@", "//") + " " + catalogName();
    };
  }

  String catalogName() {
    return parameter("catalog").orElse("rowferry");
  }

  /** The properties that Iceberg's own client of a REST or JDBC catalog takes. */
  Map<String, String> catalogProperties() {
    Map<String, String> properties = new HashMap<>(Map.of("uri", target));
    if (type == CatalogType.JDBC) {
      properties.put("warehouse", location(warehouse.orElseThrow()));
      Optional.ofNullable(address.user()).ifPresent(user -> properties.put("jdbc.user", user));
      Optional.ofNullable(address.password())
          .ifPresent(password -> properties.put("jdbc.password", password));
    } else {
      warehouse.ifPresent(name -> properties.put("warehouse", name));
      properties.put("rest-metrics-reporting-enabled", "false");
      properties.put("rest.client.connection-timeout-ms", "30000");
      properties.put("rest.client.socket-timeout-ms", "120000");
      parameters.forEach(
          (name, value) -> {
            if (REST.contains(name) || name.startsWith("header.")) {
              properties.put(name, value);
            }
          });
    }
    return properties;
  }

  StoreAddress bucketAddress(String bucket) {
    if (endpoint.isEmpty()) {
      throw StoreException.permanent(
          "A table in a local folder refers to files in S3, and the URL names no S3 endpoint.");
    }
    Map<String, String> own = new HashMap<>(parameters);
    own.keySet().retainAll(S3);
    boolean accountIsKey = type == CatalogType.FOLDER;
    return new StoreAddress(
        "s3://" + endpoint + "/" + bucket,
        accountIsKey ? address.user() : null,
        accountIsKey ? address.password() : null,
        own);
  }

  private void refuseUnknownParameters() {
    List<String> known = new ArrayList<>(GENERAL);
    known.addAll(type != CatalogType.FOLDER || target.startsWith("s3:") ? S3 : List.of());
    known.addAll(type == CatalogType.FOLDER ? List.of() : SERVER);
    known.addAll(
        type == CatalogType.REST
            ? REST
            : type == CatalogType.JDBC ? List.of("catalog") : List.of());
    new ParameterNames("this kind of Iceberg catalog", known, false)
        .refuseUnknown(
            parameters.keySet().stream()
                .filter(name -> !name.startsWith(PARTITION_BY + "."))
                .filter(name -> !(type == CatalogType.REST && name.startsWith("header.")))
                .toList());
  }

  private Optional<String> parameter(String name) {
    return Optional.ofNullable(parameters.get(name)).map(String::strip);
  }

  private int number(String name, int absent, int highest) {
    String text = parameter(name).orElse(String.valueOf(absent));
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) > highest) {
      throw StoreException.permanent(
          "The parameter " + name + " must be a whole number from 0 to " + highest + ".");
    }
    return Integer.parseInt(text);
  }

  /** Resolves links, so that each folder has only one name. */
  private static Path real(Path path) {
    Path parent = path.getParent();
    try {
      return parent == null || Files.exists(path)
          ? path.toRealPath()
          : real(parent).resolve(path.getFileName());
    } catch (IOException e) {
      throw StoreException.permanent("The path cannot be used: " + e.getMessage());
    }
  }
}
