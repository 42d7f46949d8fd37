package io.rowferry.connectors.postgres.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a pg_dump that can read a server. pg_dump refuses a server that is newer than itself. */
record PgDumpLocator(Map<String, String> environment) {
  static final String SETTING = "ROWFERRY_PG_DUMP";

  private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");

  /** Each is a folder, and a pattern for those of its subfolders that have a {@code bin}. */
  private static final List<Map.Entry<String, String>> INSTALLATIONS =
      List.of(
          Map.entry("/usr/lib/postgresql", "*"),
          Map.entry("/usr", "pgsql-*"),
          Map.entry("/usr/local", "pgsql"),
          Map.entry("/opt/homebrew/opt", "{libpq,postgresql}*"),
          Map.entry("/usr/local/opt", "{libpq,postgresql}*"),
          Map.entry("/Applications/Postgres.app/Contents/Versions", "*"));

  private record Program(Path path, int version) {}

  /** Of those that are new enough it takes the oldest, whose SQL is closest to the server's. */
  Path find(int serverVersion) {
    String chosen = environment.getOrDefault(SETTING, "");
    List<Program> found =
        (chosen.isBlank()
                ? folders().map(folder -> folder.resolve("pg_dump"))
                : Stream.of(Path.of(chosen)))
            .distinct()
            .filter(Files::isExecutable)
            .flatMap(path -> identify(path).stream())
            .toList();
    return found.stream()
        .filter(program -> program.version() >= serverVersion)
        .min(Comparator.comparingInt(Program::version))
        .map(Program::path)
        .orElseThrow(() -> missing(serverVersion, chosen, found));
  }

  private static StoreException missing(int serverVersion, String chosen, List<Program> found) {
    String seen =
        found.stream()
            .max(Comparator.comparingInt(Program::version))
            .map(newest -> newest.path() + " has version " + newest.version())
            .orElse(
                chosen.isBlank() ? "this machine has none" : chosen + " is not a working pg_dump");
    return StoreException.permanent(
        ("A migration between PostgreSQL databases needs pg_dump %d or later, but %s. Nothing was changed."
                + " Install PostgreSQL's client programs, such as the package postgresql-client-%d, or give the program's path in %s.")
            .formatted(serverVersion, seen, serverVersion, SETTING));
  }

  private Stream<Path> folders() {
    Stream<Path> onPath =
        Stream.of(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
            .map(Path::of)
            .filter(Path::isAbsolute);
    return Stream.concat(
        onPath,
        Stream.concat(INSTALLATIONS.stream(), Stream.of(Map.entry(cache(), "postgresql-*")))
            .flatMap(place -> subfolders(Path.of(place.getKey()), place.getValue()).stream())
            .map(home -> home.resolve("bin")));
  }

  /** The folder into which {@code rowferry demo} installs PostgreSQL. */
  private String cache() {
    String chosen = environment.getOrDefault("ROWFERRY_CACHE_DIR", "");
    if (!chosen.isBlank()) {
      return chosen;
    }
    return "root".equals(System.getProperty("user.name"))
        ? "/var/cache/rowferry"
        : System.getProperty("user.home") + "/.cache/rowferry";
  }

  private static List<Path> subfolders(Path parent, String pattern) {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(parent, pattern)) {
      listing.forEach(found::add);
    } catch (IOException absent) {
      return List.of();
    }
    return found.stream().sorted().toList();
  }

  private static Optional<Program> identify(Path path) {
    try {
      Process process =
          new ProcessBuilder(path.toString(), "--version").redirectErrorStream(true).start();
      try (InputStream output = process.getInputStream()) {
        Matcher version = VERSION.matcher(new String(output.readNBytes(1024), UTF_8));
        return version.find()
            ? Optional.of(new Program(path, Integer.parseInt(version.group(1))))
            : Optional.empty();
      } finally {
        process.destroy();
      }
    } catch (IOException cannotRun) {
      return Optional.empty();
    }
  }
}
