package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.stream.schema.FollowedSchema;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SequenceCopy;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.Sequence;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.cutover.CutoverResult;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves the target's sequences to the source's positions. Whatever reads rows is done before the
 * writers stop, so the last move only reads the sequences themselves.
 */
final class SequenceHandover {
  private final List<ReplicatedTable> numbered;
  private final Map<TableName, TableName> planned;

  private SequenceHandover(List<ReplicatedTable> numbered, Map<TableName, TableName> planned) {
    this.numbered = numbered;
    this.planned = planned;
  }

  /** Finds the sequences, and moves the target's past the keys that its tables have. */
  static SequenceHandover prepare(LiveMigration live, List<ReplicatedTable> tables) {
    StreamContext context = live.context();
    List<ReplicatedTable> numbered =
        context.reading(
            source ->
                tables.stream()
                    .filter(table -> !source.get(Sequences.class).ofColumns(table.name()).isEmpty())
                    .toList());
    context.writing(
        sink -> {
          tables.forEach(table -> sink.get(SinkTables.class).advanceSequences(table.sink()));
          sink.commit();
          return true;
        });
    return new SequenceHandover(numbered, planned(live));
  }

  /** A sequence only moves forward. Returns those that could hand out a number twice. */
  List<CutoverResult.Blocker> move(StreamContext context, SinkSession sink) {
    Map<TableName, TableName> standalone = new LinkedHashMap<>(planned);
    new FollowedSchema(context)
        .sequences()
        .forEach(copy -> standalone.putIfAbsent(copy.source(), copy.target()));
    List<CutoverResult.Blocker> blockers = new ArrayList<>();
    return context.reading(
        source -> {
          for (ReplicatedTable table : numbered) {
            Map<String, Sequence> own = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            Map<String, Sequence> exact = sink.get(Sequences.class).ofColumns(table.sink());
            own.putAll(exact);
            source
                .get(Sequences.class)
                .ofColumns(table.name())
                .forEach(
                    (column, theirs) -> {
                      String name = table.sinkColumn(column);
                      move(
                              theirs,
                              exact.getOrDefault(name, own.get(name)),
                              table.name() + "." + column)
                          .ifPresent(blockers::add);
                    });
          }
          Map<TableName, Sequence> theirs = source.get(Sequences.class).named(standalone.keySet());
          Map<TableName, Sequence> own =
              sink.get(Sequences.class).named(Set.copyOf(standalone.values()));
          standalone.forEach(
              (from, to) ->
                  Optional.ofNullable(theirs.get(from))
                      .flatMap(found -> move(found, own.get(to), from.toString()))
                      .ifPresent(blockers::add));
          sink.commitDurably();
          return blockers;
        });
  }

  private static Optional<CutoverResult.Blocker> move(
      Sequence theirs, @Nullable Sequence own, String name) {
    BigInteger position = theirs.position();
    if (own == null) {
      return blocker(
          name,
          "The target has no sequence for " + name + ".",
          "Create one there, or have the application give the numbers.");
    }
    if (position == null) {
      return blocker(
          name,
          "The account may not read the source's sequence " + theirs.name() + ".",
          "Grant it SELECT on the sequence.");
    }
    if (own.ascends() == theirs.ascends() && own.isBehind(position)) {
      Consumer<BigInteger> mover = own.mover();
      if (mover == null) {
        return blocker(
            name,
            "The account may not move the target's sequence " + own.name() + ".",
            "Grant it SELECT and UPDATE on the sequence.");
      }
      StepFailures.doAt("Sequence " + own.name(), () -> mover.accept(position));
    }
    return Optional.empty();
  }

  private static Optional<CutoverResult.Blocker> blocker(String name, String problem, String fix) {
    return Optional.of(new CutoverResult.Blocker(problem, fix, "sequence " + name));
  }

  /** The plan's sequences that belong to no column, by their names in this direction's source. */
  private static Map<TableName, TableName> planned(LiveMigration live) {
    boolean reverse = live.state().isReverse();
    List<PlannedObject> planned =
        live.stores()
            .writing(
                reverse ? live.job().source() : live.job().sink(),
                live.attempt(),
                sink -> new MigrationLedger(sink, live.state().migration()).uncheckedPlan())
            .objects();
    Map<TableName, TableName> names = new LinkedHashMap<>();
    for (PlannedObject object : planned) {
      SequenceCopy copy = object.sequence();
      if (copy != null && object.outcome().reachesTarget()) {
        names.put(reverse ? copy.target() : copy.source(), reverse ? copy.source() : copy.target());
      }
    }
    return names;
  }
}
