package io.rowferry.activities.match;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.TableSpec;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the source tables that a job selects, so that no row is read twice. */
final class SourceTables {
  private final TableFinder finder;
  private final Map<TableName, Catalog.Entry> entries;

  /** A selected table, with the job's settings for that table, if any. */
  record Selected(TableName name, boolean ownRowsOnly, TableSpec spec) {}

  SourceTables(TableFinder finder) {
    this.finder = finder;
    this.entries = finder.entries().stream().collect(toMap(Catalog.Entry::name, entry -> entry));
  }

  List<Selected> of(Job job) {
    return of(job.source().table(), job.source().tables(), job.source().exclude(), job.tables());
  }

  List<Selected> of(
      @Nullable String table, List<String> patterns, List<String> exclude, List<TableSpec> listed) {
    Map<TableName, TableSpec> specs = new LinkedHashMap<>();
    TableSpec plain = TableSpec.parse("*");
    if (table != null) {
      specs.put(require(table), plain);
    } else if (patterns.isEmpty() && listed.isEmpty()) {
      specs.put(
          finder
              .sole()
              .orElseThrow(
                  () ->
                      StoreException.permanent(
                          "The source may hold many tables; name one with --source-table, or take all with --source-tables '*'.")),
          plain);
    }
    for (String pattern : patterns) {
      List<TableName> matched = finder.matching(pattern);
      if (matched.isEmpty()) {
        throw StoreException.permanent(
            "No table of the source matches " + pattern + "." + finder.schemaHint(pattern));
      }
      matched.forEach(name -> specs.put(name, plain));
    }
    Set<TableName> excluded =
        exclude.stream().flatMap(pattern -> finder.excludedBy(pattern).stream()).collect(toSet());
    specs
        .keySet()
        .removeIf(
            name ->
                excluded.contains(name) || partitionedAncestors(name).anyMatch(excluded::contains));
    Set<TableName> named = new HashSet<>();
    for (TableSpec spec : listed) {
      TableName name = require(spec.source());
      if (!named.add(name)) {
        throw StoreException.permanent("Table " + name + " is listed twice.");
      }
      specs.put(name, spec);
    }
    // A partitioned table has all its partitions' rows. If one is excluded, copy the others
    // separately.
    excluded.stream()
        .flatMap(this::partitionedAncestors)
        .filter(name -> !named.contains(name))
        .forEach(specs::remove);
    Set<TableName> selected = Set.copyOf(specs.keySet());
    for (TableSpec spec : listed) {
      TableName name = require(spec.source());
      if (partitionedAncestors(name).anyMatch(selected::contains)
          && !spec.equals(TableSpec.parse(spec.source()))) {
        throw StoreException.permanent(
            "Partition "
                + name
                + " is copied through its parent, so it cannot have settings of its own. Copy it in another job, or list the partitions instead of the parent.");
      }
    }
    specs.keySet().removeIf(name -> partitionedAncestors(name).anyMatch(selected::contains));
    if (specs.isEmpty()) {
      throw StoreException.permanent("The exclusions leave no table to copy.");
    }
    Set<TableName> inherited =
        Stream.concat(specs.keySet().stream(), excluded.stream())
            .filter(name -> !entry(name).partition())
            .flatMap(this::ancestors)
            .collect(toSet());
    return specs.entrySet().stream()
        .map(
            spec -> new Selected(spec.getKey(), inherited.contains(spec.getKey()), spec.getValue()))
        .toList();
  }

  /** The table's parents, nearest first. Reading any of them includes this table's rows. */
  Stream<TableName> ancestors(TableName name) {
    TableName parent = entries.containsKey(name) ? entry(name).parent() : null;
    return parent == null ? Stream.empty() : Stream.concat(Stream.of(parent), ancestors(parent));
  }

  private Stream<TableName> partitionedAncestors(TableName name) {
    return entry(name).partition() ? ancestors(name) : Stream.empty();
  }

  private Catalog.Entry entry(TableName name) {
    return requireNonNull(entries.get(name));
  }

  private TableName require(String written) {
    return finder
        .find(written)
        .orElseThrow(
            () ->
                StoreException.permanent(
                    "The source has no table " + written + ", or the account cannot see it."));
  }
}
