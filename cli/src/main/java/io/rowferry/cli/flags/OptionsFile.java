package io.rowferry.cli.flags;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.cli.command.CommandFailure;
import java.io.IOException;
import java.io.StringReader;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ReplicaDB's options file. A key is a flag with dots for its dashes. */
final class OptionsFile {
  /** Holds the text of replicadb.conf. ReplicaDB's launcher overwrites that file with it. */
  private static final String CONFIGURATION = "REPLICADB_CONFIGURATION";

  private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}]+)}");
  private static final Pattern PARAMETER =
      Pattern.compile("(source|sink)\\.connect\\.parameter\\.(.+)");
  private static final Pattern TABLE =
      Pattern.compile("replication\\.table\\.(\\d{1,9})\\.(source|sink)");
  private static final Pattern VERBATIM = Pattern.compile(".*\\.(password|parameter\\..+)");
  private static final Pattern RESOLVED_AGAIN =
      Pattern.compile("(source|sink)\\.(connect.*|user|password)|hash\\.key");

  private final String file;
  private final Map<String, String> unread = new TreeMap<>();

  OptionsFile(String file, Map<String, String> environment) {
    this.file = file;
    String fromEnvironment =
        file.endsWith("replicadb.conf") ? environment.get(CONFIGURATION) : null;
    Properties properties = new Properties();
    try {
      properties.load(
          new StringReader(
              fromEnvironment == null ? JobFile.text(file, "options file") : fromEnvironment));
    } catch (IOException | IllegalArgumentException e) {
      throw new CommandFailure(
          file + " has a \\u that is no Unicode escape; write a backslash as \\\\.");
    }
    for (String written : properties.stringPropertyNames()) {
      if (written.indexOf('\u00A0') >= 0 || written.startsWith("```")) {
        throw new CommandFailure(
            file
                + " has no-break spaces or ``` lines, probably pasted from a web page. Remove them.");
      }
      String key = normalize(written);
      String value = properties.getProperty(written);
      String kept = VERBATIM.matcher(key).matches() ? value : value.strip();
      if (!kept.isEmpty() && unread.put(key, expand(key, kept, environment)) != null) {
        throw new CommandFailure(file + " gives " + key + " twice.");
      }
    }
  }

  static String key(String flag) {
    return flag.substring(2).replace('-', '.');
  }

  String name() {
    return file;
  }

  /** Returns the value of a key, and marks the key as read. */
  Optional<String> take(String key) {
    return Optional.ofNullable(unread.remove(key));
  }

  /** The connect parameters of {@code source} or {@code sink}. */
  Map<String, String> takeParameters(String end) {
    Map<String, String> parameters = new TreeMap<>();
    matching(PARAMETER).stream()
        .filter(key -> key.group(1).equals(end))
        .forEach(key -> parameters.put(key.group(2), take(key.group()).orElseThrow()));
    return parameters;
  }

  /** The numbered pairs of source and sink tables, in order. */
  Collection<ObjectNode> takeTables() {
    Map<Integer, ObjectNode> tables = new TreeMap<>();
    matching(TABLE)
        .forEach(
            key ->
                tables
                    .computeIfAbsent(
                        Integer.valueOf(key.group(1)),
                        number -> JsonNodeFactory.instance.objectNode())
                    .put(key.group(2), take(key.group()).orElseThrow()));
    return tables.values();
  }

  /**
   * The keys that were never read. One without a dot is not named, because it may be the second
   * line of a password.
   */
  List<String> unread() {
    return unread.keySet().stream()
        .map(key -> key.matches("[a-z]+(\\.[a-z]+)+") ? key : "An unknown key")
        .distinct()
        .toList();
  }

  private List<Matcher> matching(Pattern pattern) {
    return unread.keySet().stream().map(pattern::matcher).filter(Matcher::matches).toList();
  }

  /** Converts a key to lower case, except for a driver parameter's name. */
  private static String normalize(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    Matcher parameter = PARAMETER.matcher(lower);
    return parameter.matches()
        ? lower.substring(0, parameter.start(2)) + key.substring(parameter.start(2))
        : lower;
  }

  private String expand(String key, String value, Map<String, String> environment) {
    String expanded =
        REFERENCE
            .matcher(value)
            .replaceAll(
                reference ->
                    Matcher.quoteReplacement(
                        Optional.ofNullable(environment.get(reference.group(1)))
                            .orElseThrow(
                                () ->
                                    new CommandFailure(
                                        "In "
                                            + file
                                            + ", "
                                            + key
                                            + " refers to the environment variable "
                                            + reference.group(1)
                                            + ", which is not set."))));
    return RESOLVED_AGAIN.matcher(key).matches() ? expanded.replace("${", "$${") : expanded;
  }
}
