package io.rowferry.activities.publish;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.workflows.run.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Creates the indexes, triggers and constraints that were deferred or dropped for a load. */
public final class PostLoadBuilder {
  private final SinkSession sink;

  public PostLoadBuilder(SinkSession sink) {
    this.sink = sink;
  }

  /**
   * Creates everything but foreign keys, and returns warnings. An object that the sink does not
   * support causes a warning. A failed primary key, or a constraint that the rows violate, fails
   * the run.
   */
  List<String> build(TablePlan table, boolean analyze) {
    if (!sink.has(SinkTables.class)) {
      return List.of();
    }
    List<String> warnings = new ArrayList<>();
    for (SchemaObject object : table.structure().deferred()) {
      if (object.type() == SchemaObject.Type.PRIMARY_KEY) {
        create(object);
      } else if (object.type() != SchemaObject.Type.FOREIGN_KEY) {
        tryToCreate(object).map(Severity.SCHEMA::warning).ifPresent(warnings::add);
      }
    }
    table.setAside().stream()
        .filter(object -> object.type() != SchemaObject.Type.FOREIGN_KEY)
        .forEach(this::create);
    if (analyze) {
      sink.get(SinkTables.class).analyze(table.sink());
    }
    table.loads().stream()
        .filter(load -> load.kind() == TablePlan.Target.OWN_STAGING)
        .forEach(load -> sink.get(SinkTables.class).drop(load.target()));
    if (table.hasShadowTable()) {
      sink.get(ShadowTables.class).drop(table.rows().target());
    }
    return warnings;
  }

  /** Adds new foreign keys, restores dropped ones and checks unenforced ones. Returns warnings. */
  List<String> link(TablePlan table, boolean allowOrphans) {
    if (!table.staged() || !Constraints.areTransactional(sink)) {
      table
          .structure()
          .obstacles()
          .forEach(
              object -> StepFailures.doAt("The copied rows break " + object, () -> create(object)));
    }
    if (!table.staged()) {
      ConstraintValidator.refuse(sink, table, true);
    }
    NewForeignKeys.Outcome keys = new NewForeignKeys(sink).add(table);
    if (!keys.broken().isEmpty() && !allowOrphans) {
      throw StoreException.permanent(
          "The copied rows break "
              + keys.broken().get(0)
              + ". Copy the missing parents too, or leave the key out with --sink-allow-orphans.");
    }
    return Stream.concat(
            keys.warnings().stream(),
            keys.broken().stream().map(key -> "Not carried over: " + key + "."))
        .map(Severity.SCHEMA::warning)
        .toList();
  }

  /** Restores a dropped object. If the rows now violate a foreign key, it returns the reason. */
  public Optional<String> restore(SchemaObject object) {
    if (object.type() != SchemaObject.Type.FOREIGN_KEY) {
      create(object);
      return Optional.empty();
    }
    Optional<String> broken = attempt(() -> create(object));
    broken.ifPresent(reason -> sink.get(Constraints.class).createUnchecked(object));
    return broken;
  }

  /**
   * Runs the work, and returns the reason if it fails permanently. The transaction stays usable.
   */
  public Optional<String> attempt(Runnable work) {
    try {
      Savepoints.ifSupported(sink, work);
      return Optional.empty();
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      return Optional.of(e.reason());
    }
  }

  private void create(SchemaObject object) {
    sink.get(Constraints.class).create(object);
  }

  private Optional<String> tryToCreate(SchemaObject object) {
    try {
      Savepoints.ifSupported(sink, () -> create(object));
      return Optional.empty();
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.BAD_ROW
          && object.type() == SchemaObject.Type.TRANSLATED_CHECK) {
        return Optional.of("Not carried over: " + object + ": the copied rows break it.");
      }
      return switch (e.kind()) {
        case TRANSIENT -> throw e;
        case BAD_ROW ->
            throw StoreException.permanent("The copied rows break " + object + ": " + e.reason());
        case DENIED, PERMANENT -> Optional.of("Not carried over: " + object + ": " + e.reason());
      };
    }
  }
}
