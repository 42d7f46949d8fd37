package io.rowferry.activities.publish;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.ForeignKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Adds the foreign keys of a table that the run created. */
public final class NewForeignKeys {
  private final SinkSession sink;

  /**
   * The keys that were not added.
   *
   * @param broken each key that the rows violate, with an example row
   * @param warnings the keys that the sink refused for another reason
   */
  public record Outcome(List<String> broken, List<String> warnings) {}

  public NewForeignKeys(SinkSession sink) {
    this.sink = sink;
  }

  /** Adds the keys that the rows satisfy. */
  public Outcome add(TablePlan table) {
    Outcome outcome = new Outcome(new ArrayList<>(), new ArrayList<>());
    // A sink may fold the key's name to its own letter case.
    Set<String> skipped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (ForeignKey key : table.structure().newKeys()) {
      Optional<String> orphan =
          !sink.get(SinkTables.class).exists(key.parent())
              ? Optional.of(key.parent() + " does not exist")
              : sink.get(Constraints.class).checksNewKeys() ? Optional.empty() : orphan(key);
      if (orphan.isPresent()) {
        skipped.add(key.name());
        outcome.broken().add("foreign key " + key.name() + ": " + orphan.get());
      }
    }
    for (SchemaObject key : keys(table)) {
      if (!skipped.contains(key.name())) {
        create(table, key, outcome);
      }
    }
    return outcome;
  }

  /** Drops the keys again, so that the tables can be dropped in any order. */
  public void drop(TablePlan table) {
    Constraints.dropAll(sink, keys(table));
  }

  private void create(TablePlan table, SchemaObject object, Outcome outcome) {
    try {
      Savepoints.ifSupported(sink, () -> sink.get(Constraints.class).create(object));
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      if (e.kind() != StoreException.Kind.BAD_ROW) {
        outcome.warnings().add("Not carried over: " + object + ": " + e.reason());
        return;
      }
      // Not every server names the row.
      String orphan =
          table.structure().newKeys().stream()
              .filter(key -> key.name().equalsIgnoreCase(object.name()))
              .findFirst()
              .flatMap(this::orphan)
              .orElse(e.reason());
      outcome.broken().add("foreign key " + object.name() + ": " + orphan);
    }
  }

  private Optional<String> orphan(ForeignKey key) {
    return ConstraintValidator.find(sink, key, key.table());
  }

  private static List<SchemaObject> keys(TablePlan table) {
    return table.structure().deferred().stream()
        .filter(object -> object.type() == SchemaObject.Type.FOREIGN_KEY)
        .toList();
  }
}
