package io.rowferry.activities.stream.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.schema.StoredSchemaPart.StoredProblem;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaPart;
import io.rowferry.connectors.migration.SchemaPart.Role;
import io.rowferry.connectors.migration.SchemaParts;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds, changes and drops parts of the target's schema, and records each in the ledger. Every step
 * is safe to repeat. One that the target refuses is recorded as manual work, and does not throw.
 */
final class TargetParts {
  private static final String NAME_TAKEN =
      "The target has an object of this name that the migration did not create. Drop or rename it.";

  /** What the statements are for. It decides whether "already exists" or "missing" is a failure. */
  private enum Intent {
    /** Adds a part whose name no object may have yet. */
    CREATE,
    /** Adds or changes a part, which an earlier attempt or the user may have done. */
    ENSURE,
    DROP
  }

  private final StreamContext context;
  private final String owner;
  private final List<String> preamble;
  private final Map<String, StoredSchemaPart> known = new LinkedHashMap<>();

  /** The session of {@link #inOneTransaction}, while that runs. */
  private @Nullable SinkSession shared;

  /** {@code owner} is the instance of the stream that may change the target. */
  TargetParts(StreamContext context, String owner, List<String> preamble) {
    this.context = context;
    this.owner = owner;
    this.preamble = preamble;
    context.writing(sink -> ledger(sink).parts()).forEach(part -> known.put(part.key(), part));
  }

  List<StoredSchemaPart> all() {
    return List.copyOf(known.values());
  }

  Optional<StoredSchemaPart> find(String key) {
    return Optional.ofNullable(known.get(key));
  }

  /** Whether the target has the part exactly as it is planned. */
  boolean has(PlannedPart planned) {
    return find(planned.key()).filter(part -> part.present() && part.matches(planned)).isPresent();
  }

  /** Adds the part, or changes its earlier form in place. Returns whether that succeeded. */
  boolean add(PlannedPart planned) {
    SchemaPart part = planned.part();
    StoredSchemaPart old = known.get(planned.key());
    List<String> add = part.add();
    boolean changed = old != null && !old.matches(planned);
    if (add == null) {
      return refuse(planned, old == null || !old.present() ? "" : "The source has changed it.");
    }
    if (old != null && changed && (old.drop() == null || part.replace().isEmpty())) {
      // If dropping the earlier form has failed, its cause is recorded already.
      return (old.problem() == null || old.drop() == null || planned.is(Role.TABLE))
          && refuse(planned, "The source has changed it, and the target still has its old form.");
    }
    if (old == null && planned.is(Role.TABLE) && hasRows(requireNonNull(part.table()))) {
      return refuse(
          manualInstead(planned), "The target has a table of this name already, and it has rows.");
    }
    List<String> statements = new ArrayList<>();
    if (old == null || !old.present()) {
      statements.addAll(add);
    }
    if (changed) {
      statements.addAll(part.replace());
    }
    if (changed && planned.is(Role.COLUMN)) {
      dependents(Set.of(planned.object().id())).stream()
          .filter(other -> other.hasRole(Role.DEPENDENT))
          .filter(other -> SqlText.mentions(other.definition(), part.column()))
          .forEach(this::drop);
    }
    if (old == null) {
      // Some engines commit DDL by themselves, so a crash must find a record of the attempt.
      record(List.of(StoredSchemaPart.of(planned).with(false, null)), List.of());
    }
    List<StoredSchemaPart> added =
        Stream.concat(Stream.of(planned), planned.inline().stream())
            .map(StoredSchemaPart::of)
            .toList();
    Intent intent = mustBeNew(planned, old) ? Intent.CREATE : Intent.ENSURE;
    Optional<String> refusal = run(statements, intent, added, resetBy(planned));
    if (refusal.equals(Optional.of(NAME_TAKEN))) {
      // Attaching a partition creates its indexes, under the names that the source has.
      if (!isIndexOrConstraint(planned) || !isPartition(part.table())) {
        return refuse(planned, NAME_TAKEN);
      }
      refusal = run(statements, Intent.ENSURE, added, resetBy(planned));
    }
    return refusal.map(cause -> refuse(planned, "The target refused it: " + cause)).orElse(true);
  }

  /** Whether an object that has the part's name is another one, whose definition may differ. */
  private static boolean mustBeNew(PlannedPart planned, @Nullable StoredSchemaPart old) {
    StoredProblem problem = old == null ? null : old.problem();
    if (old != null && (problem == null || !problem.notes().contains(NAME_TAKEN))) {
      return false;
    }
    SchemaPart part = planned.part();
    return isIndexOrConstraint(planned)
        || planned.is(Role.DEPENDENT)
        || (planned.is(Role.OTHER) && part.table() == null && !List.of().equals(part.drop()));
  }

  private static boolean isIndexOrConstraint(PlannedPart planned) {
    return planned.is(Role.RULE) || planned.is(Role.PRIMARY_KEY);
  }

  private boolean isPartition(@Nullable TableName table) {
    return reading(sink -> sink.catalog().entries()).stream()
        .anyMatch(entry -> entry.partition() && entry.name().equals(table));
  }

  /** Reads in the open transaction, if there is one, since only that sees its own changes. */
  private <T> T reading(Function<SinkSession, T> work) {
    SinkSession open = shared;
    return open == null ? context.writing(work) : work.apply(open);
  }

  /** Drops the part, and first whatever needs it. Returns whether it is gone. */
  boolean drop(StoredSchemaPart given) {
    StoredSchemaPart part = known.get(given.key());
    if (part == null) {
      return true;
    }
    List<String> drop = part.drop();
    if (drop == null) {
      fail(part, "The source has dropped it. Drop it in the target too.", "");
      return false;
    }
    List<StoredSchemaPart> gone = new ArrayList<>(List.of(part));
    if (part.leads() && !drop.isEmpty() && !part.hasRole(Role.SETTING)) {
      for (StoredSchemaPart other : dependents(Set.of(part.object()))) {
        boolean goesWithIt =
            other.drop() == null
                || (part.hasRole(Role.TABLE)
                    && (other.object().equals(part.object())
                        || Objects.equals(other.table(), part.table())));
        if (goesWithIt) {
          gone.add(other);
        } else if (other.leads() && !other.object().equals(part.object())) {
          drop(other);
        } else if (!other.leads()) {
          run(requireNonNull(other.drop()), Intent.DROP, List.of(), List.of(other));
        }
      }
    } else if (part.hasRole(Role.COLUMN)) {
      gone.addAll(ofColumn(part.tableName(), part.column()));
    }
    Optional<String> refusal = run(drop, Intent.DROP, List.of(), gone);
    refusal.ifPresent(
        cause -> fail(part, "It must be dropped, and the target refused: " + cause, script(drop)));
    return refusal.isEmpty();
  }

  /** Records that a part needs manual work, and returns false. */
  boolean refuse(PlannedPart planned, String reason) {
    PlannedObject object = planned.object();
    List<String> add = planned.part().add();
    List<String> notes = new ArrayList<>(reason.isEmpty() ? List.of() : List.of(reason));
    if (object.outcome() == ObjectOutcome.MANUAL) {
      notes.addAll(object.notes());
    } else if (add == null && notes.isEmpty()) {
      notes.add("It would change the rows that are being followed. Create it after the cutover.");
    }
    if (object.rows() != null && (planned.is(Role.TABLE) || planned.part().table() == null)) {
      notes.add("Until the target has the table, its rows are not copied.");
    }
    StoredSchemaPart fresh = StoredSchemaPart.of(planned);
    StoredSchemaPart part =
        find(planned.key())
            .filter(old -> old.present() || add != null)
            .orElse(
                (add == null ? fresh.defined(fresh.definition(), List.of()) : fresh)
                    .with(false, null));
    String suggestion =
        object.suggestion().isEmpty() && add != null ? script(add) : object.suggestion();
    record(
        List.of(
            part.with(part.present(), new StoredProblem(notes, object.sourceText(), suggestion))),
        List.of());
    return false;
  }

  /** Changes only the ledger. */
  void record(List<StoredSchemaPart> put, List<StoredSchemaPart> removed) {
    if (!removed.isEmpty() || !put.stream().allMatch(part -> part.equals(known.get(part.key())))) {
      run(List.of(), Intent.ENSURE, put, removed)
          .ifPresent(
              cause -> {
                throw StoreException.permanent(cause);
              });
    }
  }

  /** Commits all the steps at once, in a target whose DDL is transactional. */
  void inOneTransaction(Runnable steps) {
    write(
        (sink, ledger) -> {
          shared = sink;
          try {
            steps.run();
          } finally {
            shared = null;
          }
        });
  }

  /** Commits the work, unless another instance has taken the stream over. */
  void write(BiConsumer<SinkSession, SchemaLedger> work) {
    SinkSession open = shared;
    if (open != null) {
      Savepoints.ifSupported(open, () -> work.accept(open, ledger(open)));
      return;
    }
    context.writing(
        sink -> {
          new ReplicaLedger(sink, context.stream().name()).requireOwner(owner);
          work.accept(sink, ledger(sink));
          sink.commitDurably();
          return true;
        });
  }

  /** A part under its own key, so that nothing records the user's table as the migration's. */
  private static PlannedPart manualInstead(PlannedPart table) {
    return new PlannedPart(
        table.object(),
        SchemaPart.of("manual " + table.object().id(), Role.OTHER, null, "", null, List.of()),
        false);
  }

  boolean hasRows(TableName table) {
    return context.writing(
        sink ->
            sink.get(SinkTables.class).exists(table) && !sink.get(SinkTables.class).isEmpty(table));
  }

  /** The settings that are lost when a column's type or its whole definition is set. */
  private List<StoredSchemaPart> resetBy(PlannedPart planned) {
    return ofColumn(planned.part().table(), planned.part().column()).stream()
        .filter(other -> other.hasRole(Role.SETTING) && !other.key().equals(planned.key()))
        .filter(
            other ->
                planned.is(Role.COLUMN)
                    || (!other.object().equals(planned.object().id()) && other.leads()))
        .toList();
  }

  private List<StoredSchemaPart> ofColumn(@Nullable TableName table, String column) {
    return known.values().stream()
        .filter(part -> !column.isEmpty() && part.column().equals(column))
        .filter(part -> Objects.equals(part.tableName(), table))
        .toList();
  }

  /**
   * The other parts of these objects, and the parts of all objects that need them. Tables are left
   * out, because they have rows.
   */
  private List<StoredSchemaPart> dependents(Set<String> objects) {
    Set<String> tables =
        known.values().stream()
            .filter(part -> part.hasRole(Role.TABLE))
            .map(StoredSchemaPart::object)
            .collect(toSet());
    Set<String> reached = new HashSet<>(objects);
    for (int before = 0; before < reached.size(); ) {
      before = reached.size();
      for (StoredSchemaPart part : known.values()) {
        if (!tables.contains(part.object())
            && !Collections.disjoint(reached, part.dependencies())) {
          reached.add(part.object());
        }
      }
    }
    return known.values().stream()
        .filter(part -> reached.contains(part.object()))
        .filter(part -> !(part.leads() && objects.contains(part.object())))
        .toList();
  }

  private void fail(StoredSchemaPart part, String reason, String suggestion) {
    record(
        List.of(part.with(part.present(), new StoredProblem(List.of(reason), "", suggestion))),
        List.of());
  }

  /** Runs statements together with their records. Returns the cause if the target refuses one. */
  private Optional<String> run(
      List<String> statements,
      Intent intent,
      List<StoredSchemaPart> put,
      List<StoredSchemaPart> removed) {
    try {
      write(
          (sink, ledger) -> {
            if (!statements.isEmpty()) {
              sink.get(SchemaEditor.class)
                  .execute(
                      Stream.concat(preamble.stream(), statements.stream()).toList(),
                      intent != Intent.CREATE);
            }
            ledger.clearVersion();
            removed.forEach(ledger::remove);
            put.forEach(ledger::put);
          });
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT || context.isCancelled()) {
        throw e;
      }
      if (intent == Intent.CREATE
          && reading(sink -> sink.get(SchemaEditor.class).isAlreadyDone(e))) {
        return Optional.of(NAME_TAKEN);
      }
      return intent == Intent.DROP
              && context.writing(sink -> sink.get(SchemaParts.class).isMissing(e))
          ? run(List.of(), Intent.ENSURE, put, removed)
          : Optional.of(e.reasonWithoutRow());
    }
    removed.forEach(part -> known.remove(part.key()));
    put.forEach(part -> known.put(part.key(), part));
    return Optional.empty();
  }

  private SchemaLedger ledger(SinkSession sink) {
    return new SchemaLedger(sink, context.stream().name());
  }

  private static String script(List<String> statements) {
    return statements.stream()
        .map(statement -> statement.endsWith(";") ? statement : statement + ";")
        .collect(joining("\n"));
  }
}
