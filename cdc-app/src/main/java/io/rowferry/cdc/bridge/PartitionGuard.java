package io.rowferry.cdc.bridge;

import io.rowferry.activities.stream.StatementPolicy;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.Partitions;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds, for a stream without a replica, the changes of partitions that add or remove rows. No log
 * has those rows, and a topic cannot be loaded again as a replica's table can.
 */
final class PartitionGuard {
  private static final Pattern CLAUSE =
      Pattern.compile("(?i) (DROP|TRUNCATE|EXCHANGE|CONVERT) (?:SUB)?PARTITIONS? [^,]");

  private final SourceLog log;
  private final StatementPolicy policy;
  private final Outbox outbox;
  private final StreamMonitor gauges;

  /** Of the tables whose partitions only the catalog shows. */
  private final Map<String, StoredState.Partitioning> known;

  PartitionGuard(
      SourceLog log,
      StatementPolicy policy,
      StoredState state,
      Outbox outbox,
      StreamMonitor gauges) {
    this.log = log;
    this.policy = policy;
    this.outbox = outbox;
    this.gauges = gauges;
    known = new HashMap<>(state.partitions());
  }

  /** Why the stream must stop before this change, with how to go on. */
  Optional<String> objection(LogEntry.Change change) {
    TableName table = change.table();
    if (change instanceof LogEntry.Altered altered && altered.rewrites()) {
      return judge(table, verbsOf(altered.statement()));
    }
    StoredState.Partitioning stored =
        change instanceof LogEntry.Row ? null : known.get(StoredState.partitionsKey(table));
    if (stored == null
        || (change instanceof LogEntry.PartitionSeen seen
            && stored.partitions().containsKey(seen.partition()))) {
      return Optional.empty();
    }
    Map<String, CapturedTable.Partition> before = stored.partitions();
    Map<String, CapturedTable.Partition> present = log.partitions(List.of(table)).get(table);
    if (present == null) {
      return Optional.empty();
    }
    Map<String, CapturedTable.Partition> after = new HashMap<>(before);
    List<String> verbs = List.of();
    if (change instanceof LogEntry.PartitionSeen seen) {
      // The catalog is ahead of the log, so the other partitions wait for their own entry.
      CapturedTable.Partition added = present.get(seen.partition());
      if (added == null) {
        verbs = List.of("DROP");
      } else {
        after.put(seen.partition(), added);
        verbs = Partitions.unloggedChanges(before, after);
      }
    } else if (change instanceof LogEntry.Truncate) {
      // The topic shows that the whole table was truncated, which gave each partition a new file.
      if (log.changedTogether(before.keySet())) {
        after.replaceAll(present::getOrDefault);
      }
    } else {
      after = present;
      verbs = Partitions.unloggedChanges(before, after);
    }
    Optional<String> objection = judge(table, verbs);
    if (objection.isEmpty() && !after.equals(before)) {
      StoredState.Partitioning next = new StoredState.Partitioning(after);
      known.put(StoredState.partitionsKey(table), next);
      outbox.state(StoredState.partitionsKey(table), next);
    }
    return objection;
  }

  /** MariaDB's CONVERT PARTITION is its detach. */
  private static List<String> verbsOf(String statement) {
    return CLAUSE
        .matcher(String.join(" ", Statements.tokens(statement)))
        .results()
        .map(clause -> clause.group(1).toUpperCase(Locale.ROOT).replace("CONVERT", "DROP"))
        .toList();
  }

  private Optional<String> judge(TableName table, List<String> verbs) {
    for (String verb : verbs) {
      List<String> effect = List.of("ALTER", "TABLE", table.name(), verb, "PARTITION");
      String cause =
          cause(table, verb) + " The log has none of those rows, so its topic lacks that.";
      if (!policy.whitelists(effect)) {
        String name = table.name().matches("\\w+") ? table.name() : "`" + table.name() + "`";
        return Optional.of(
            ("%s The stream stops. To go on without that change, set schemaChanges.policy to whitelist,"
                    + " add \"ALTER TABLE %s %s PARTITION\" to schemaChanges.statements, and start the stream again."
                    + " Otherwise start it over with POST /api/cdc/streams/{name}/reload.")
                .formatted(cause, name, verb));
      }
      gauges.warn(cause + " The whitelist allows it.");
    }
    return Optional.empty();
  }

  private static String cause(TableName table, String verb) {
    return switch (verb) {
      case "DROP" -> "A partition of " + table + " was dropped or detached.";
      case "TRUNCATE" -> "A partition of " + table + " was truncated or rewritten.";
      case "ATTACH" -> "A table that has rows was attached as a partition of " + table + ".";
      default -> table + " took rows from another table, by the exchange of a partition.";
    };
  }
}
