package io.rowferry.cli.submit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.LocalPathUrls;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** A worker has another working directory, so it is sent whole paths. */
final class LocalPaths {
  /** Matches the start of a path that is absolute, or that is a reference to a secret. */
  private static final Pattern NOT_RELATIVE = Pattern.compile("[/:]|\\$\\{|[A-Za-z]:[/\\\\]");

  private LocalPaths() {}

  static ObjectNode anchored(Job job, Path directory) {
    ObjectNode document = JobDocuments.toTree(job);
    for (String side : JobDocuments.SIDES) {
      ObjectNode end = document.withObjectProperty(side);
      if (end.has("connect")) {
        end.put("connect", anchored(end.get("connect").asText(), directory));
      }
    }
    return document;
  }

  private static String anchored(String url, Path directory) {
    return Connector.all()
        .flatMap(connector -> connector.find(LocalPathUrls.class).stream())
        .flatMap(urls -> urls.pathPrefixes().stream())
        .filter(url::startsWith)
        .map(String::length)
        .max(Integer::compare)
        .filter(path -> !NOT_RELATIVE.matcher(url.substring(path)).lookingAt())
        .map(path -> url.substring(0, path) + directory + "/" + url.substring(path))
        .orElse(url);
  }
}
