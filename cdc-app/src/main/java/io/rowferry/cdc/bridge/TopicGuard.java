package io.rowferry.cdc.bridge;

import static java.util.stream.Collectors.joining;

import io.rowferry.activities.stream.StatementPolicy;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.cdc.kafka.StoredPartitioning;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.kafka.StoredValueVersions;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.Partitions;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.change.ValueVersions;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Stops a stream without a replica before a change whose rows are not in the log, unless the
 * whitelist allows that change. A replica's table would be loaded again, but a topic cannot be.
 */
public final class TopicGuard {
  private static final Pattern CLAUSE =
      Pattern.compile("(?i) (DROP|TRUNCATE|EXCHANGE|CONVERT) (?:SUB)?PARTITIONS? [^,]");

  private final SourceLog log;
  private final StatementPolicy policy;
  private final TransactionWriter writer;
  private final StreamMonitor monitor;

  /** The state keys of the tables that have been dropped and not created again. */
  private final Set<String> dropped;

  /** The partitions of the tables whose DDL is not in the log. */
  private final Map<String, StoredState.Partitioning> known;

  /** The versions of those tables' values, by their state keys. */
  private final Map<String, ValueVersions> versions;

  TopicGuard(
      SourceLog log,
      StatementPolicy policy,
      StoredState state,
      TransactionWriter writer,
      StreamMonitor monitor) {
    this.log = log;
    this.policy = policy;
    this.writer = writer;
    this.monitor = monitor;
    known = new HashMap<>(state.partitions());
    dropped = new HashSet<>(state.dropped());
    versions = new HashMap<>(state.versions());
  }

  /**
   * Refuses the tables that would join a running stream with rows that their topics lack. Call it
   * before the new list of tables is stored, so that the next start refuses them too.
   */
  public static void checkJoining(
      StreamContext context,
      StreamMonitor monitor,
      List<TableName> before,
      List<TableName> tables,
      LogPosition position) {
    StatementPolicy policy = new StatementPolicy(context.stream().schemaChanges());
    Consumer<LogEvent.UnloggedChange> check =
        change ->
            objection(change, policy, monitor)
                .ifPresent(
                    reason -> {
                      throw StoreException.permanent(reason);
                    });
    context.log().uncaptured(tables).stream()
        .filter(before::contains)
        .map(LogEvent.UnloggedChange::recreated)
        .forEach(check);
    // From here on the log has every row, so a table that is still empty afterwards lacks none.
    context.log().establish(tables, position).ifPresent(LogSnapshot::close);
    for (TableName table : tables) {
      if (!before.contains(table)
          && context.unlessDropped(
              List.of(table), () -> context.reading(session -> hasRows(session, table)))) {
        check.accept(
            new LogEvent.UnloggedChange(
                table,
                List.of("CREATE", "TABLE", table.name()),
                table + " had rows before it joined the stream."));
      }
    }
  }

  private static boolean hasRows(SourceSession session, TableName table) {
    Selection all = Selection.of(table);
    RowStream rows =
        session.read(
            all.withColumns(session.shape(all).columns().stream().limit(1).toList()),
            ChunkPlan.EVERYTHING,
            1);
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      if (batch.rows() > 0) {
        return true;
      }
    }
    return false;
  }

  /** Why the stream must stop before this change, and how to go on. */
  Optional<String> objection(LogEntry.Change change) {
    return recreation(change).or(() -> valueChange(change)).or(() -> partitionChange(change));
  }

  Optional<String> objection(LogEvent.UnloggedChange change) {
    return objection(change, policy, monitor);
  }

  /** A drop alone does not stop the stream. Rows of a new table must not follow the old one's. */
  private Optional<String> recreation(LogEntry.Change change) {
    // A collection has no columns to lose, so its drop shows only as a rewrite.
    boolean drops =
        change instanceof LogEntry.Altered altered
            && (log.hasFixedColumns() ? altered.layout().columns().isEmpty() : altered.rewrites());
    if (!drops && dropped.isEmpty()) {
      return Optional.empty();
    }
    String key = StoredState.DROPPED + change.table();
    Optional<String> objection =
        !drops && dropped.contains(key)
            ? objection(LogEvent.UnloggedChange.recreated(change.table()))
            : Optional.empty();
    if (objection.isEmpty() && (drops ? dropped.add(key) : dropped.remove(key))) {
      writer.state(key, drops);
    }
    return objection;
  }

  /** The log reports each table as altered at the start, and after any change of its definition. */
  private Optional<String> valueChange(LogEntry.Change change) {
    if (!(change instanceof LogEntry.Altered)) {
      return Optional.empty();
    }
    TableName table = change.table();
    String key = StoredState.versionsKey(table);
    ValueVersions now = log.valueVersions(List.of(table)).get(table);
    if (now == null) {
      return Optional.empty();
    }
    ValueVersions stored = versions.get(key);
    ValueVersions before = stored == null ? now : stored;
    Optional<String> objection = firstObjection(now.changesSince(before, table).stream());
    ValueVersions next = now.after(before);
    if (objection.isEmpty() && !next.equals(stored)) {
      versions.put(key, next);
      writer.state(key, StoredValueVersions.of(next));
    }
    return objection;
  }

  private Optional<String> partitionChange(LogEntry.Change change) {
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
      writer.state(StoredState.partitionsKey(table), StoredPartitioning.of(after));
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
    return firstObjection(
        verbs.stream()
            .map(
                verb ->
                    new LogEvent.UnloggedChange(
                        table,
                        List.of("ALTER", "TABLE", table.name(), verb, "PARTITION"),
                        cause(table, verb))));
  }

  private Optional<String> firstObjection(Stream<LogEvent.UnloggedChange> changes) {
    return changes
        .map(this::objection)
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }

  private static Optional<String> objection(
      LogEvent.UnloggedChange change, StatementPolicy policy, StreamMonitor monitor) {
    String cause = change.cause() + " The table's topic does not show that.";
    if (policy.whitelists(change.statement())) {
      monitor.warn(cause + " The whitelist allows it.");
      return Optional.empty();
    }
    String statement =
        change.statement().stream()
            .map(word -> word.matches("\\w+") ? word : "`" + word.replace("`", "``") + "`")
            .collect(joining(" "));
    return Optional.of(
        ("%s The stream stops. To go on without that change, set schemaChanges.policy to whitelist,"
                + " add \"%s\" to schemaChanges.statements, and start the stream again."
                + " To publish every row, set kafka.snapshot and start over with POST /api/cdc/streams/{name}/reload.")
            .formatted(cause, statement));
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
