package io.rowferry.workflows.job;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules that tie one setting of a job to another. */
final class JobRules {
  /**
   * A JDBC URL never names a table, so a missing name is refused at once. For any other store only
   * its connector can tell, and analysis refuses the job.
   */
  private static final String JDBC = "jdbc:";

  /** Matches a sink that is a JDBC URL or a reference to a secret. */
  private static final Pattern NEEDS_TABLE_NAME = Pattern.compile(JDBC + "|\\$\\{");

  private static final Pattern BARE_PATH = Pattern.compile("([A-Za-z]:)?[^:]*[./\\\\][^:]*");

  private JobRules() {}

  static void check(SourceSpec source, SinkSpec sink, List<TableSpec> tables) {
    boolean one = source.table() != null || source.query() != null;
    boolean many = !source.tables().isEmpty() || !tables.isEmpty();
    if (!one && !many && !source.connect().startsWith("${")) {
      if (BARE_PATH.matcher(source.connect()).matches()) {
        throw new InvalidJobException(
            "source.connect", "must be a URL, such as file:orders.csv or jdbc:sqlite:shop.db");
      }
      if (source.connect().startsWith(JDBC)) {
        throw new InvalidJobException(
            "source.table", "is missing; name a table, table patterns or a query");
      }
    }
    if (one && many) {
      throw new InvalidJobException(
          "source.table",
          "names one table or query, so the job cannot have a list of tables as well");
    }
    if (source.query() != null
        && source.table() == null
        && sink.table() == null
        && NEEDS_TABLE_NAME.matcher(sink.connect()).lookingAt()) {
      throw new InvalidJobException("sink.table", "is needed with a query");
    }
    if (many && sink.table() != null) {
      throw new InvalidJobException(
          "sink.table", "is for a job of one table; rename with SOURCE=SINK in 'tables' (--table)");
    }
    if (many && sink.stagingTable() != null) {
      throw new InvalidJobException("sink.stagingTable", "is for a job of one table");
    }
    if (many && !sink.columns().isEmpty()) {
      throw new InvalidJobException(
          "sink.columns", "is for a job of one table; use the rename transform");
    }
  }

  static void checkModes(Mode mode, IncrementalSpec incremental, List<TableSpec> tables) {
    boolean used = mode == Mode.INCREMENTAL;
    for (TableSpec table : tables) {
      boolean merges = requireNonNullElse(table.mode(), mode) == Mode.INCREMENTAL;
      used |= merges;
      if (!merges && table.incremental() != null) {
        throw new InvalidJobException(
            "tables.mode",
            "must be incremental where " + table.source() + " has incremental settings");
      }
    }
    if (!used && !incremental.equals(IncrementalSpec.NONE)) {
      throw new InvalidJobException(
          "mode", "must be incremental for a watermark or for deleting missing rows");
    }
  }

  static void checkHashKey(
      @Nullable String hashKey, List<Transform> transforms, List<TableSpec> tables) {
    boolean hashes =
        Stream.concat(
                transforms.stream(), tables.stream().flatMap(table -> table.transforms().stream()))
            .anyMatch(transform -> transform.operation() == Transform.Operation.HASH);
    if (hashes && FieldChecks.blankToNull(hashKey) == null) {
      throw new InvalidJobException("hashKey", "is needed by the hash transform");
    }
  }
}
