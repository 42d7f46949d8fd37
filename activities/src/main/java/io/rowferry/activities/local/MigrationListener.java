package io.rowferry.activities.local;

import io.rowferry.workflows.migration.MigrationOutline;
import io.rowferry.workflows.migration.MigrationPhase;
import java.util.function.LongSupplier;

/** Receives the progress of a local migration, and of its load and its verification. */
public interface MigrationListener {
  MigrationListener NONE = new MigrationListener() {};

  default ProgressListener load() {
    return ProgressListener.NONE;
  }

  default void planned(MigrationOutline outline) {}

  /** Any thread may ask {@code objectsDone} how far a schema phase has come. */
  default void entered(MigrationPhase phase, LongSupplier objectsDone) {}
}
