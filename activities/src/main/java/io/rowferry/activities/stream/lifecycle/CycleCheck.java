package io.rowferry.activities.stream.lifecycle;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.workflows.stream.StreamSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds streams that would carry a stream's changes back to its source. Databases are compared by
 * their identity, whatever their URLs. A wildcard counts as matching every table, since the table
 * that closes the cycle may be created later.
 */
final class CycleCheck {
  private final StreamContext context;
  private final List<StreamSpec> others;
  private final Map<String, Optional<String>> sources = new HashMap<>();
  private final Map<String, Set<Edge>> edges = new HashMap<>();

  private record Schema(String database, String name) {}

  /** {@code tables} are names in lower case, or null for any. */
  private record Edge(Schema from, Schema to, @Nullable Set<String> tables) {}

  CycleCheck(StreamContext context, List<StreamSpec> others) {
    this.context = context;
    this.others = others;
  }

  void check(CheckFindings findings) {
    if (others.isEmpty()) {
      return;
    }
    for (Edge own : edgesOf(context)) {
      pathBack(own, List.of(), findings)
          .ifPresent(
              path ->
                  findings.problem(
                      "The stream's changes would come back to its source through "
                          + (path.size() == 1 ? "the stream " : "the streams ")
                          + String.join(", ", path)
                          + ", and circulate for ever.",
                      "Delete one of them first. If the streams carry different tables, list those by name and without wildcards."));
    }
  }

  /** The names of the streams that lead from the end of this route back to its start. */
  private Optional<List<String>> pathBack(Edge route, List<String> path, CheckFindings findings) {
    if (!path.isEmpty() && route.from().equals(route.to())) {
      return Optional.of(path);
    }
    for (StreamSpec other : others) {
      if (path.contains(other.name())) {
        continue;
      }
      for (Edge next : leaving(route.to(), other, findings)) {
        Set<String> shared = shared(route.tables(), next.tables());
        Optional<List<String>> found =
            shared != null && shared.isEmpty()
                ? Optional.empty()
                : pathBack(
                    new Edge(route.from(), next.to(), shared),
                    Stream.concat(path.stream(), Stream.of(other.name())).toList(),
                    findings);
        if (found.isPresent()) {
          return found;
        }
      }
    }
    return Optional.empty();
  }

  /** Connects to a stream's replica only if its source is on the route. */
  private List<Edge> leaving(Schema schema, StreamSpec stream, CheckFindings findings) {
    StreamContext other = new StreamContext(stream, context.stores(), context.attempt());
    try {
      if (!sources.containsKey(stream.name())) {
        sources.put(stream.name(), Optional.empty());
        sources.put(stream.name(), Optional.of(sourceOf(other)));
      }
      return Optional.of(schema.database()).equals(sources.get(stream.name()))
          ? edges.computeIfAbsent(stream.name(), name -> edgesOf(other)).stream()
              .filter(edge -> edge.from().equals(schema))
              .toList()
          : List.of();
    } catch (StoreException e) {
      if (Optional.of(schema.database()).equals(sources.get(stream.name()))) {
        findings.problem(
            "The stream "
                + stream.name()
                + " reads a database that this stream's changes reach, and may carry them back. It could not be checked: "
                + e.reason(),
            "Fix that stream, or delete it.");
      } else {
        findings.warning(
            "The stream "
                + stream.name()
                + " could not be checked for a cycle with this one: "
                + e.reason(),
            "");
      }
      return List.of();
    }
  }

  private static Set<Edge> edgesOf(StreamContext stream) {
    String source = sourceOf(stream);
    String replica = stream.writing(sink -> sink.catalog().identity());
    List<TableJob> jobs = LoadJobs.resolve(stream, LoadJobs.of(stream, LoadJobs.selected(stream)));
    Set<String> tables =
        stream.stream().source().tables().stream()
                .anyMatch(name -> name.contains("*") || name.contains("?"))
            ? null
            : jobs.stream().map(job -> job.sink().name().toLowerCase(Locale.ROOT)).collect(toSet());
    return jobs.stream()
        .map(
            job ->
                new Edge(
                    new Schema(source, job.selection().table().schema()),
                    new Schema(replica, job.sink().schema()),
                    tables))
        .collect(toSet());
  }

  private static String sourceOf(StreamContext stream) {
    return stream.reading(session -> session.catalog().identity());
  }

  private static @Nullable Set<String> shared(
      @Nullable Set<String> some, @Nullable Set<String> more) {
    return some == null ? more : more == null ? some : Sets.intersection(some, more);
  }
}
