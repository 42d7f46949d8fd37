package io.rowferry.activities.publish;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Moves the sink's sequences at the end of a copy or repair. It is safe to repeat, so it has no
 * record.
 */
public final class SequenceMover {
  private SequenceMover() {}

  /** Refuses a table in advance if the sink can tell that its sequences cannot be moved. */
  public static void refuseImmovable(SinkSession sink, TableName table, RowMapping mapping) {
    sink.find(Sequences.class)
        .map(sequences -> sequences.ofColumns(table))
        .orElse(Map.of())
        .forEach(
            (column, sequence) -> {
              if (sequence.mover() == null && mapping.targetNames().contains(column)) {
                throw StoreException.permanent(
                    "The account may not move sequence %s, which would then hand out the copied values of %s again. Grant it SELECT and UPDATE on the sequence, or set --sink-keep-sequences."
                        .formatted(sequence.name(), column));
              }
            });
  }

  /** Moves the sequences and returns warnings. */
  public static List<String> move(
      Job job, List<TablePlan> plans, StorePools stores, Attempt attempt) {
    if (job.sink().keepSequences()
        || stores.writing(job.sink(), attempt, sink -> !sink.has(Sequences.class))) {
      return List.of();
    }
    Map<TableName, RowMapping> tables = new LinkedHashMap<>();
    plans.forEach(plan -> tables.put(plan.sink(), plan.rows().mapping()));
    return StepFailures.at(
        "The rows are in the sink, but its sequences may hand out used numbers. Fix the cause and resume, or set --sink-keep-sequences",
        () -> {
          // Open one end at a time, because both may be the same file.
          SequencePositions positions =
              stores.reading(
                  job.source(), attempt, source -> SequencePositions.read(source, tables));
          return stores.writing(
              job.sink(), attempt, sink -> positions.moveIn(sink, missing(job, stores)));
        });
  }

  /** A job that copies a whole schema also covers the schema's standalone sequences. */
  private static SequencePositions.Missing missing(Job job, StorePools stores) {
    if (job.source().tables().stream().noneMatch(pattern -> pattern.matches("(.*\\.)?\\*"))) {
      return SequencePositions.Missing.IGNORED;
    }
    return job.sink().autoCreate() && stores.isSameEngine(job)
        ? SequencePositions.Missing.CREATED
        : SequencePositions.Missing.REPORTED;
  }
}
