package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.ParameterNames;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a job's URL and parameters say. The driver gets none of this text but the path, because some
 * of its options run SQL or load code.
 *
 * @param path absolute, with symbolic links resolved, so that one file has one path
 * @param createKeys whether a new table gets its primary key and indexes
 * @param lockTimeout how long to wait for another process
 */
record DuckDbSettings(Path path, String memoryLimit, boolean createKeys, Duration lockTimeout) {
  static final String URL_PREFIX = "jdbc:duckdb:";
  static final String MEMORY_LIMIT = "memoryLimit";
  static final String CREATE_KEYS = "createKeys";
  static final String LOCK_TIMEOUT = "lockTimeout";

  private static final long BYTES_PER_THREAD = 96_000_000;

  static DuckDbSettings of(StoreAddress address) {
    String[] parts = address.url().substring(URL_PREFIX.length()).split(";", -1);
    Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 1; i < parts.length; i++) {
      String[] pair = parts[i].split("=", 2);
      if (!parts[i].isBlank()) {
        given.put(pair[0].strip(), pair.length == 2 ? pair[1] : "");
      }
    }
    given.putAll(address.parameters());
    new ParameterNames("DuckDB", List.of(MEMORY_LIMIT, CREATE_KEYS, LOCK_TIMEOUT), true)
        .refuseUnknown(given.keySet());
    return new DuckDbSettings(
        path(parts[0]),
        value(given, MEMORY_LIMIT, "192MB", "(?i)[1-9]\\d{0,6} ?[MG]i?B", "a size such as 2GB"),
        Boolean.parseBoolean(value(given, CREATE_KEYS, "false", "(?i)true|false", "true or false")),
        Duration.ofSeconds(
            Long.parseLong(value(given, LOCK_TIMEOUT, "60", "\\d{1,6}", "a number of seconds"))));
  }

  long memoryBytes() {
    String limit = memoryLimit.toUpperCase(Locale.ROOT);
    long unit = limit.contains("I") ? 1024 : 1000;
    return Long.parseLong(limit.replaceAll("\\D", ""))
        * unit
        * unit
        * (limit.contains("G") ? unit : 1);
  }

  /** Each thread needs its own buffers, which a small memory limit cannot give to many. */
  int threads() {
    return (int)
        Math.max(
            1,
            Math.min(Runtime.getRuntime().availableProcessors(), memoryBytes() / BYTES_PER_THREAD));
  }

  String qualified(TableName table) {
    return schema(table.schema()) + "." + quote(table.name());
  }

  /** A schema that is named like a database is ambiguous unless the database is named too. */
  String schema(String given) {
    String schema = given.isEmpty() ? DuckDbCatalog.DEFAULT_SCHEMA : given;
    // SQL knows the database by the file's name up to its first dot.
    String database = String.valueOf(path.getFileName()).replaceFirst("^\\.*([^.]*).*", "$1");
    boolean ambiguous =
        (schema.equalsIgnoreCase(database) || schema.matches("(?i)temp|system"))
            && !schema.equalsIgnoreCase(DuckDbCatalog.DEFAULT_SCHEMA);
    return (ambiguous ? quote(database) + "." : "") + quote(schema);
  }

  private static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  private static String value(
      Map<String, String> given, String name, String absent, String pattern, String wanted) {
    String value = given.getOrDefault(name, absent).strip();
    if (!value.matches(pattern)) {
      throw StoreException.permanent(
          "The parameter " + name + " is '" + value + "', and must be " + wanted + ".");
    }
    return value;
  }

  private static Path path(String text) {
    // A prefix such as md: or s3: would have DuckDB load an extension. C: is a drive.
    if (text.isBlank() || text.matches("(?s)(\\w{2,})?:.*|.*\\?.*")) {
      throw StoreException.permanent("The URL must name a file, as in jdbc:duckdb:shop.duckdb.");
    }
    try {
      Path path = Path.of(text).toAbsolutePath();
      Path folder = path.getParent();
      if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(path)) {
        throw StoreException.permanent(
            "The file cannot be opened: its folder is missing, or it is a folder itself.");
      }
      return Files.exists(path)
          ? path.toRealPath()
          : folder.toRealPath().resolve(path.getFileName());
    } catch (IOException | InvalidPathException e) {
      throw StoreException.permanent("The file cannot be opened: " + e.getMessage());
    }
  }
}
