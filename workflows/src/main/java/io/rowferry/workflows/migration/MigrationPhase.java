package io.rowferry.workflows.migration;

/** The stages of a migration, in order. */
public enum MigrationPhase {
  PLANNING("Reading and converting the source's schema"),
  BEFORE_LOAD("Creating types and tables"),
  LOADING("Loading the rows"),
  AFTER_LOAD("Setting sequences and testing generated columns"),
  INDEXES("Building keys and indexes"),
  CONSTRAINTS("Adding checks and foreign keys"),
  FINAL("Creating views, routines, triggers and grants"),
  VERIFYING("Comparing the rows"),
  REPORTING("Writing the report");

  private final String description;

  MigrationPhase(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }
}
