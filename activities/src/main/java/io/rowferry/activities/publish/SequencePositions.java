package io.rowferry.activities.publish;

import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SequenceCreation;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Sequence;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.run.Severity;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Copies the positions of a source's sequences to the sink. A sequence is only moved forward, so
 * this is safe to repeat.
 */
public final class SequencePositions {
  private final Map<TableName, Map<String, Sequence>> bySinkColumn = new LinkedHashMap<>();
  private final Map<String, Map<String, Sequence>> unownedBySinkSchema = new LinkedHashMap<>();

  /** What to do with a standalone sequence that the sink lacks. */
  public enum Missing {
    IGNORED,
    REPORTED,
    /** Possible only on the same engine. */
    CREATED
  }

  private SequencePositions() {}

  /** Reads the positions for each sink table's mapping. Call it after the rows have been read. */
  public static SequencePositions read(SourceSession source, Map<TableName, RowMapping> tables) {
    SequencePositions positions = new SequencePositions();
    Optional<Sequences> sequences = source.find(Sequences.class);
    Map<String, Map<String, Sequence>> unowned = new HashMap<>();
    tables.forEach(
        (sink, mapping) -> {
          Map<String, Sequence> columns = new HashMap<>();
          positions.bySinkColumn.put(sink, columns);
          if (sequences.isEmpty() || mapping.selection().query() != null) {
            return;
          }
          TableName table = mapping.selection().table();
          Map<String, Sequence> own = sequences.get().ofColumns(table);
          for (int i = 0; i < mapping.targets().size(); i++) {
            Sequence sequence = own.get(mapping.selection().columns().get(i).name());
            if (sequence != null && mapping.transforms().get(i).isEmpty()) {
              columns.put(mapping.targets().get(i).name(), sequence);
            }
          }
          positions
              .unownedBySinkSchema
              .computeIfAbsent(sink.schema(), schema -> new TreeMap<>())
              .putAll(unowned.computeIfAbsent(table.schema(), sequences.get()::unowned));
        });
    return positions;
  }

  /**
   * Moves each sink sequence to the source's position, or to its table's highest key if that is
   * further. It commits and returns warnings. It fails if a column's sequence cannot be moved.
   */
  public List<String> moveIn(SinkSession sink, Missing missing) {
    List<String> warnings = new ArrayList<>();
    Optional<Sequences> sequences = sink.find(Sequences.class);
    if (sequences.isEmpty()) {
      return warnings;
    }
    bySinkColumn.forEach(
        (table, columns) ->
            StepFailures.doAt(
                "The sequences of " + table + " could not be moved",
                () -> {
                  sink.get(SinkTables.class).advanceSequences(table);
                  if (!columns.isEmpty()) {
                    sequences
                        .get()
                        .ofColumns(table)
                        .forEach(
                            (column, own) ->
                                Optional.ofNullable(columns.get(column))
                                    .ifPresent(theirs -> move(own, theirs, warnings)));
                  }
                  sink.commit();
                }));
    unownedBySinkSchema.forEach(
        (schema, unowned) -> {
          if (!unowned.isEmpty()) {
            moveUnowned(sink, sequences.get(), schema, unowned, missing, warnings);
          }
        });
    return warnings.stream().distinct().toList();
  }

  /** These sequences may not belong to the job's tables, so a failure is only a warning. */
  private static void moveUnowned(
      SinkSession sink,
      Sequences sequences,
      String schema,
      Map<String, Sequence> unowned,
      Missing missing,
      List<String> warnings) {
    Consumer<Runnable> attempt =
        work -> {
          try {
            work.run();
            sink.commit();
          } catch (StoreException e) {
            if (e.kind() == StoreException.Kind.TRANSIENT) {
              throw e;
            }
            sink.rollback();
            warnings.add(Severity.SCHEMA.warning(e.reason()));
          }
        };
    Map<String, Sequence> before = sequences.unowned(schema);
    unowned.forEach(
        (name, theirs) -> {
          String options = theirs.options();
          if (missing == Missing.CREATED
              && options != null
              && sink.has(SequenceCreation.class)
              && find(before, name).isEmpty()) {
            attempt.accept(
                () ->
                    StepFailures.doAt(
                        "Sequence " + theirs.name() + " was not created",
                        () ->
                            sink.get(SequenceCreation.class)
                                .create(new TableName(schema, name), options)));
          }
        });
    Map<String, Sequence> present = sequences.unowned(schema);
    unowned.forEach(
        (name, theirs) -> {
          Optional<Sequence> own = find(present, name);
          if (own.isPresent()) {
            attempt.accept(
                () ->
                    StepFailures.doAt(
                        "Sequence " + own.get().name() + " was not moved",
                        () -> move(own.get(), theirs, warnings)));
          } else if (missing != Missing.IGNORED) {
            warnings.add(
                Severity.SCHEMA.warning("Not carried over: sequence " + theirs.name() + "."));
          }
        });
  }

  /** Engines fold names to different letter cases. */
  private static Optional<Sequence> find(Map<String, Sequence> sequences, String name) {
    return Optional.ofNullable(sequences.get(name))
        .or(
            () ->
                sequences.entrySet().stream()
                    .filter(entry -> entry.getKey().equalsIgnoreCase(name))
                    .map(Map.Entry::getValue)
                    .findFirst());
  }

  private static void move(Sequence own, Sequence theirs, List<String> warnings) {
    BigInteger position = theirs.position();
    if (position == null) {
      warnings.add(
          Severity.SCHEMA.warning(
              "The account may not read the source's sequence %s, so the sink's %s may hand out the numbers of deleted rows. Grant it SELECT on the sequence."
                  .formatted(theirs.name(), own.name())));
    } else if (own.ascends() == theirs.ascends() && own.isBehind(position)) {
      Optional.ofNullable(own.mover())
          .orElseThrow(
              () ->
                  StoreException.permanent(
                      "the account needs SELECT and UPDATE on " + own.name() + "."))
          .accept(position);
    }
  }
}
