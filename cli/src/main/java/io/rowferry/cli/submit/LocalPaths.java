package io.rowferry.cli.submit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A worker has another working directory, so it is sent whole paths. */
final class LocalPaths {
  private static final Pattern RELATIVE =
      Pattern.compile("^(file:|jdbc:sqlite:(?:file:)?+)(?![/:]|\\$\\{|[A-Za-z]:[/\\\\])");

  private LocalPaths() {}

  static ObjectNode anchored(Job job, Path directory) {
    ObjectNode document = JobDocuments.toTree(job);
    for (String side : JobDocuments.SIDES) {
      ObjectNode end = document.withObjectProperty(side);
      if (end.has("connect")) {
        end.put(
            "connect",
            RELATIVE
                .matcher(end.get("connect").asText())
                .replaceFirst("$1" + Matcher.quoteReplacement(directory + "/")));
      }
    }
    return document;
  }
}
