package io.rowferry.api.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import java.util.List;
import java.util.stream.Stream;

/**
 * The fields of a run's job that came from saved connections. Kept in the workflow's memo, so that
 * a retry can remove them and use the connections' current values.
 *
 * @param paths the path of each field in the job document
 */
public record ConnectionFields(List<List<String>> paths) {
  public static final String MEMO = "rowferrySupplied";

  static final ConnectionFields NONE = new ConnectionFields(List.of());

  public ConnectionFields {
    paths = List.copyOf(paths);
  }

  public static ConnectionFields between(Job named, Job connected) {
    return new ConnectionFields(
        added(List.of(), JobDocuments.toTree(named), JobDocuments.toTree(connected)).toList());
  }

  Job removeFrom(Job connected) {
    ObjectNode document = JobDocuments.toTree(connected);
    for (List<String> path : paths) {
      JsonNode parent = document;
      for (String name : path.subList(0, path.size() - 1)) {
        parent = parent.path(name);
      }
      if (parent instanceof ObjectNode object) {
        object.remove(path.get(path.size() - 1));
      }
    }
    return JobDocuments.parse(document);
  }

  private static Stream<List<String>> added(List<String> path, JsonNode before, JsonNode after) {
    return before.isMissingNode()
        ? Stream.of(path)
        : after
            .propertyStream()
            .flatMap(
                field ->
                    added(
                        Stream.concat(path.stream(), Stream.of(field.getKey())).toList(),
                        before.path(field.getKey()),
                        field.getValue()));
  }
}
