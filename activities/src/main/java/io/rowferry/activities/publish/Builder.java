package io.rowferry.activities.publish;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.Failures;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.ForeignKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Builds what a load put off or set aside. Each method gives its warnings. */
public final class Builder {
  private final SinkSession sink;
  private final Constraints constraints;

  public Builder(SinkSession sink) {
    this.sink = sink;
    this.constraints = sink.constraints();
  }

  /**
   * All but foreign keys. Of a created table, only the primary key is worth failing the run for.
   */
  List<String> build(TablePlan table, boolean analyze) {
    if (!sink.abilities().contains(Ability.TABLES)) {
      return List.of();
    }
    List<String> warnings = new ArrayList<>();
    for (SchemaObject object : table.structure().deferred()) {
      if (object.type() == SchemaObject.Type.PRIMARY_KEY) {
        constraints.create(object);
      } else if (object.type() != SchemaObject.Type.FOREIGN_KEY) {
        tryToCreate(object).ifPresent(warnings::add);
      }
    }
    table.setAside().stream()
        .filter(object -> object.type() != SchemaObject.Type.FOREIGN_KEY)
        .forEach(constraints::create);
    attempt(() -> sink.tables().advanceSequences(table.sink()))
        .ifPresent(
            reason ->
                warnings.add("The sequences of " + table.sink() + " were not moved: " + reason));
    if (analyze) {
      sink.tables().analyze(table.sink());
    }
    table.loads().stream()
        .filter(load -> load.kind() == TablePlan.Target.OWN_STAGING)
        .forEach(load -> sink.tables().drop(load.target()));
    if (table.hasTwin()) {
      sink.twins().orElseThrow().drop(table.rows().target());
    }
    return warnings;
  }

  /** Foreign keys: the new, those set aside, and those that nothing checked. */
  List<String> link(TablePlan table) {
    if (!table.staged() || !constraints.changesInTransaction()) {
      table
          .structure()
          .obstacles()
          .forEach(
              object ->
                  Failures.doAt(
                      "The copied rows break " + object, () -> constraints.create(object)));
    }
    if (!table.staged()) {
      Orphans.refuse(sink, table, true);
    }
    return addForeignKeys(table);
  }

  /** Gives a created table the foreign keys that its rows keep to. */
  public List<String> addForeignKeys(TablePlan table) {
    Map<String, String> broken = new TreeMap<>();
    for (ForeignKey key :
        constraints.checksNewKeys() ? List.<ForeignKey>of() : table.structure().newKeys()) {
      Optional<String> orphan =
          sink.tables().exists(key.parent())
              ? Orphans.find(sink, key, key.table())
              : Optional.of(key.parent() + " does not exist");
      orphan.ifPresent(
          reason ->
              broken.put(
                  key.name(), "Foreign key " + key.name() + " does not hold: " + reason + "."));
    }
    List<String> warnings = new ArrayList<>(broken.values());
    table.structure().deferred().stream()
        .filter(
            object ->
                object.type() == SchemaObject.Type.FOREIGN_KEY
                    && !broken.containsKey(object.name()))
        .forEach(object -> tryToCreate(object).ifPresent(warnings::add));
    return warnings;
  }

  /**
   * Puts back what was set aside. Gives the reason if it is a foreign key that the rows now break.
   */
  public Optional<String> restore(SchemaObject object) {
    if (object.type() != SchemaObject.Type.FOREIGN_KEY) {
      constraints.create(object);
      return Optional.empty();
    }
    Optional<String> broken = attempt(() -> constraints.create(object));
    broken.ifPresent(reason -> constraints.createUnchecked(object));
    return broken;
  }

  /** Gives the reason if the work fails for good; the transaction goes on. */
  public Optional<String> attempt(Runnable work) {
    try {
      sink.undoOnFailure(work);
      return Optional.empty();
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      return Optional.of(e.reason());
    }
  }

  private Optional<String> tryToCreate(SchemaObject object) {
    return attempt(() -> constraints.create(object))
        .map(reason -> "Not carried over: " + object + ": " + reason);
  }
}
