package io.rowferry.cli.flags;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.cli.command.Output;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** ReplicaDB's flags and keys that do not map to a single field of the job document. */
record ReplicaDbSettings(ParseResult arguments, @Nullable OptionsFile options, Output output) {
  static final String OPTIONS_FILE = "--options-file";

  private static final String NO_ESCAPE = "--sink-disable-escape";
  private static final String QUOTED = "--quoted-identifiers";
  private static final List<String> ENDS = List.of("source", "sink");
  private static final String HEADER = "format.firstRecordAsHeader";

  static void declare(CommandSpec spec) {
    spec.addOption(
        OptionSpec.builder(OPTIONS_FILE)
            .type(Path.class)
            .paramLabel("FILE")
            .description("A ReplicaDB options file. Flags override it.")
            .build());
    Stream.of(NO_ESCAPE, QUOTED)
        .forEach(
            flag ->
                spec.addOption(OptionSpec.builder(flag).type(boolean.class).hidden(true).build()));
  }

  /** Call this after the job's own flags and keys have been set. */
  void applyTo(ObjectNode document) {
    if (given(NO_ESCAPE).filter("true"::equalsIgnoreCase).isPresent()) {
      output.say(
          "Warning: "
              + NO_ESCAPE
              + " has no effect: values are always escaped, so that they arrive exactly.");
    }
    given(QUOTED).ifPresent(value -> output.detail("Names are always quoted."));
    if (options == null) {
      return;
    }
    options
        .take("verbose")
        .filter(level -> level.matches("(?i)true|debug|trace|all"))
        .ifPresent(level -> output.beVerbose());
    Collection<ObjectNode> tables = options.takeTables();
    if (!tables.isEmpty() && !document.has("tables")) {
      document.putArray("tables").addAll(tables);
    }
    for (String end : ENDS) {
      ObjectNode parameters = parameters(document, end);
      options
          .takeParameters(end)
          .forEach((name, value) -> parameters.putIfAbsent(name, parameters.textNode(value)));
      ObjectNode endpoint = JobFlags.objectIn(document, end);
      if (endpoint.path("connect").asText().matches("(file|s3):.*")
          && parameters.properties().stream()
              .map(Map.Entry::getKey)
              .noneMatch(HEADER::equalsIgnoreCase)) {
        parameters.put(HEADER, "false");
      }
    }
    options
        .take("sentry.dsn")
        .ifPresent(
            address ->
                output.say(
                    "Warning: sentry.dsn in "
                        + options.name()
                        + " has no effect: nothing is sent to Sentry."));
    options
        .unread()
        .forEach(
            key ->
                output.say(
                    "Warning: "
                        + key
                        + " in "
                        + options.name()
                        + " has no effect: it is not a known key."));
  }

  private Optional<String> given(String flag) {
    Optional<String> key = options == null ? Optional.empty() : options.take(OptionsFile.key(flag));
    return arguments.hasMatchedOption(flag)
        ? Optional.of(String.valueOf(arguments.matchedOption(flag).<Object>getValue()))
        : key;
  }

  private static ObjectNode parameters(ObjectNode document, String end) {
    return JobFlags.objectIn(JobFlags.objectIn(document, end), "parameters");
  }
}
