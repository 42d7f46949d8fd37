package io.rowferry.connectors.file;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Which format a file has: the one that the job names, else its extension's, else CSV. */
final class FileTypes {
  private static final String COMPRESSION = "compression";
  private static final String GZIP = ".gz";
  private static final String USUAL = "csv";
  private static final Pattern FOREIGN = Pattern.compile("xlsx?|ods|avro|xml|zip|zst|bz2|xz|7z");

  private final Map<String, FormatProvider> providers = new TreeMap<>();
  private final Map<Type, FileFormat> formats = new ConcurrentHashMap<>();
  private final Map<String, String> parameters;
  private final Optional<String> named;
  private final Optional<Boolean> compressed;

  /** A format, as a file's name ends in it. */
  record Type(String extension, boolean gzip) {
    String suffix() {
      return "." + extension + (gzip ? GZIP : "");
    }
  }

  FileTypes(StoreAddress address) {
    ServiceLoader.load(FormatProvider.class)
        .forEach(provider -> provider.names().forEach(name -> providers.put(name, provider)));
    parameters = address.parameters();
    named =
        Optional.ofNullable(address.fileFormat())
            .filter(name -> !name.isBlank())
            .map(name -> name.strip().toLowerCase(Locale.ROOT));
    if (named.isPresent() && !providers.containsKey(named.get())) {
      throw unknown(named.get());
    }
    compressed =
        new FileParameters(parameters)
            .choice(COMPRESSION, List.of("gzip", "none"))
            .map("gzip"::equals);
  }

  /** The name less the extension and {@code .gz}. */
  static String stem(String fileName) {
    return fileName.replaceFirst("(?i)(?<=.)(\\.[^.]*)?\\.gz$|(?<=.)\\.[^.]*$", "");
  }

  boolean takes(String parameter) {
    return parameter.equalsIgnoreCase(COMPRESSION)
        || providers.values().stream().anyMatch(provider -> provider.takes(parameter));
  }

  /** In the order of their names. */
  Map<String, String> parametersOfFormats() {
    Map<String, String> taken = new TreeMap<>(parameters);
    taken.keySet().removeIf(name -> !takes(name));
    return taken;
  }

  boolean hasKnownExtension(String fileName) {
    return providers.containsKey(written(fileName).extension());
  }

  /** Whether a file of this name is taken for plain CSV only because nothing says otherwise. */
  boolean isAssumed(String fileName) {
    return named.isEmpty() && !hasKnownExtension(fileName) && !written(fileName).gzip();
  }

  /** Whether a file in a folder is a table of this job. */
  boolean isTable(String fileName) {
    Type type = written(fileName);
    return providers.containsKey(type.extension())
        && named.map(name -> areAlike(name, type.extension())).orElse(true)
        && compressed.orElse(type.gzip()) == type.gzip();
  }

  Type of(String fileName) {
    Type type = written(fileName);
    if (compressed.orElse(type.gzip()) != type.gzip()) {
      throw StoreException.permanent(
          "The parameter compression does not fit "
              + fileName
              + ": a file is compressed if its name ends in .gz.");
    }
    if (isTable(fileName)) {
      return type;
    }
    if (named.isEmpty() && type.extension().matches("db|sqlite3?")) {
      throw StoreException.permanent(
          "If "
              + fileName
              + " is a SQLite database, its URL begins with jdbc:sqlite:. If not, give its file format.");
    }
    if (named.isEmpty() && FOREIGN.matcher(type.extension()).matches()) {
      throw unknown(type.extension());
    }
    return new Type(named.orElse(USUAL), type.gzip());
  }

  /** For the files that are made in a folder. */
  Type ofNewFiles() {
    return new Type(named.orElse(USUAL), compressed.orElse(false));
  }

  FileFormat format(Type wanted) {
    return formats.computeIfAbsent(
        wanted,
        type -> {
          FormatProvider provider = requireNonNull(providers.get(type.extension()));
          if (type.gzip() && !provider.takesGzip()) {
            throw StoreException.permanent(
                "A file of the format "
                    + type.extension()
                    + " has its own compression, and takes no gzip around it.");
          }
          return provider.open(parameters, type.extension(), type.gzip());
        });
  }

  private boolean areAlike(String one, String other) {
    return requireNonNull(providers.get(one)).names().contains(other);
  }

  private static Type written(String fileName) {
    String suffix = fileName.substring(stem(fileName).length()).toLowerCase(Locale.ROOT);
    return new Type(suffix.replaceAll("\\.gz$|^\\.", ""), suffix.endsWith(GZIP));
  }

  private StoreException unknown(String format) {
    return StoreException.permanent(
        "There is no file format "
            + format
            + "; the formats are "
            + String.join(", ", providers.keySet())
            + ".");
  }
}
