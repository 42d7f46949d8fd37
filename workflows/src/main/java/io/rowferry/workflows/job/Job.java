package io.rowferry.workflows.job;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.secret.StoreUrl;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One job document. Make one with {@link JobDocuments}: the constructor gains a parameter with each
 * new setting.
 */
public record Job(
    SourceSpec source,
    SinkSpec sink,
    @Setting(
            flags = "--table",
            label = "SOURCE[=SINK]",
            help =
                "A table to copy, with an optional new name, or a JSON object with that table's own settings.")
        List<TableSpec> tables,
    @Setting(
            flags = "--mode",
            label = "MODE",
            help =
                "complete (the default) replaces the sink's rows. complete-atomic always does so through a staging table, in one transaction. incremental updates and inserts by key. append only adds rows.")
        Mode mode,
    @Setting(
            flags = "--key-columns",
            label = "COLUMN",
            commaSeparated = true,
            help = "Sink columns that identify a row. Default: the primary key, else a unique key.")
        List<String> keyColumns,
    IncrementalSpec incremental,
    @Setting(
            flags = "--transform",
            label = "COLUMN=OPERATION",
            help =
                "Change a column with rename:NAME, drop, upper, lower, trim, round:DIGITS, utc, constant:TEXT, null or hash. Write TABLE.COLUMN to limit it to one table.")
        List<Transform> transforms,
    @Setting(
            flags = "--hash-key",
            label = "TEXT",
            help = "Secret key of the hash transform, or a ${NAME} reference to it.")
        @Nullable String hashKey,
    @Setting(
            flags = "--type-override",
            label = "SELECTOR=TYPE",
            help =
                "Give new sink columns this type. The selector is type:SOURCE_TYPE or column:[TABLE.]COLUMN, in which * stands for any characters.")
        List<TypeOverride> typeOverrides,
    @Setting(
            flags = "--zero-dates-to-null",
            help =
                "Write NULL for dates such as 0000-00-00 and 2020-00-00. The date columns that Rowferry creates then allow NULL, unless they are in the primary key.")
        boolean zeroDatesToNull,
    @Setting(flags = "--strip-nuls", help = "Remove NUL characters from text and JSON.")
        boolean stripNuls,
    @Setting(
            flags = "--fold-names",
            help =
                "In a copy, fold the names of new tables and columns to lower case. A migration across engines does so by default.")
        boolean foldNames,
    @Setting(
            flags = {"-j", "--jobs"},
            label = "N",
            help =
                "How many chunks (parts of a table) to copy at once. Default: chosen by the size of the job.")
        @Nullable Integer jobs,
    @Setting(
            flags = "--chunk-rows",
            label = "N",
            environment = "ROWFERRY_CHUNK_ROWS",
            help = "Rows in a chunk. Default: about 500,000, fewer when rows are wide.")
        @Nullable Long chunkRows,
    @Setting(
            flags = "--fetch-size",
            label = "N",
            help = "Maximum rows in one batch. A batch is also limited in bytes. Default: 5,000.")
        @Nullable Integer fetchSize,
    @Setting(
            flags = "--bandwidth-throttling",
            label = "KB/S",
            help = "Speed limit for each chunk, in kilobytes a second. Default: none.")
        long bandwidthThrottling,
    @Setting(
            flags = "--max-rejects",
            label = "N",
            help =
                "Put up to this many rows that the sink cannot hold into the table rowferry_rejects, instead of failing.")
        long maxRejects,
    @Setting(
            flags = "--require-snapshot",
            help =
                "Fail, instead of warning, if the source offers no consistent snapshot. A standalone MongoDB server is such a source.")
        boolean requireSnapshot,
    @Setting(
            flags = "--allow-inconsistent",
            help =
                "Let each chunk read the source at a different time. The copy is correct only if nobody writes to the source meanwhile.")
        boolean allowInconsistent,
    @Setting(flags = "--resume", help = "Continue this job's unfinished run, if there is one.")
        boolean resume,
    @Setting(
            flags = "--allow-new-run",
            help = "With nothing to resume, append even to a table that has rows.")
        boolean allowNewRun,
    @Setting(flags = "--verify", help = "Compare the sink with the source after the copy.")
        boolean verify,
    @Setting(flags = "--repair", help = "When verifying, rewrite the rows that differ.")
        boolean repair,
    @Setting(
            flags = "--shared-paths",
            help =
                "Declare that every worker sees the job's files at the same paths, so that any worker can run it.")
        boolean sharedPaths,
    @Setting(
            flags = "--keep-names",
            help =
                "In a migration across engines, keep the letter case of names instead of folding it to the target's convention.")
        boolean keepNames,
    WebhookSpec webhook) {

  private static final int MAX_JOBS = 256;

  public Job {
    FieldChecks.required(source, "source.connect");
    FieldChecks.required(sink, "sink.connect");
    tables = FieldChecks.orEmpty(tables);
    mode = requireNonNullElse(mode, Mode.COMPLETE);
    keyColumns = FieldChecks.orEmpty(keyColumns);
    incremental = requireNonNullElse(incremental, IncrementalSpec.NONE);
    transforms = FieldChecks.orEmpty(transforms);
    typeOverrides = FieldChecks.orEmpty(typeOverrides);
    webhook = requireNonNullElse(webhook, WebhookSpec.NONE);
    FieldChecks.within(jobs, 1, MAX_JOBS, "jobs");
    FieldChecks.within(chunkRows, 1, Long.MAX_VALUE, "chunkRows");
    FieldChecks.within(fetchSize, 1, 1_000_000, "fetchSize");
    FieldChecks.within(bandwidthThrottling, 0, 1_000_000_000, "bandwidthThrottling");
    FieldChecks.within(maxRejects, 0, Long.MAX_VALUE, "maxRejects");
    JobRules.check(source, sink, tables);
    ConnectionLimit.check(source, sink);
    if (requireSnapshot && allowInconsistent) {
      throw new InvalidJobException(
          "allowInconsistent", "contradicts requireSnapshot; give only one of them");
    }
    if (keepNames && foldNames) {
      throw new InvalidJobException("foldNames", "contradicts keepNames; give only one of them");
    }
    JobRules.checkModes(mode, incremental, tables);
    JobRules.checkHashKey(hashKey, transforms, tables);
  }

  /** A repair implies a verification. */
  public boolean verifies() {
    return verify || repair;
  }

  /** A stream's first load needs no common snapshot: each table records its own log position. */
  public boolean needsOneInstant() {
    return !allowInconsistent && source.logMarks().isEmpty();
  }

  /** Whether the source or the sink names a saved connection that is not resolved yet. */
  public boolean awaitsConnections() {
    return source.connect().isEmpty() || sink.connect().isEmpty();
  }

  /** One line that says what is copied, with no password in it. */
  public String title() {
    List<String> names = new ArrayList<>(source.tables());
    tables.forEach(table -> names.add(table.source()));
    String what =
        source.query() != null
            ? "query"
            : requireNonNullElse(
                source.table(),
                names.size() > 3 ? names.size() + " tables" : String.join(", ", names));
    return (what.isEmpty() ? "" : what + ": ")
        + requireNonNullElse(source.connection(), StoreUrl.of(source.connect()).place())
        + " to "
        + requireNonNullElse(sink.connection(), StoreUrl.of(sink.connect()).place())
        + " ("
        + mode
        + ")";
  }

  @Override
  public String toString() {
    return title();
  }
}
