package io.rowferry.workflows.job;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.secret.StoreUrl;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the rows go, and how the sink is treated. */
public record SinkSpec(
    @Setting(flags = "--sink-connect", label = "URL", help = "URL of the sink.") String connect,
    @Setting(
            flags = "--sink-connection",
            label = "NAME",
            help = "Use this connection, saved through the API, instead of a URL and an account.")
        @Nullable String connection,
    @Setting(flags = "--sink-user", label = "NAME", help = "User at the sink.")
        @Nullable String user,
    @Setting(
            flags = "--sink-password",
            label = "TEXT",
            help = "Password at the sink, or a ${NAME} reference to an environment variable.")
        @Nullable String password,
    @Setting(
            flags = "--sink-parameter",
            label = "NAME=VALUE",
            help = "Driver property for the sink.")
        Map<String, String> parameters,
    @Setting(
            flags = "--sink-file-format",
            label = "FORMAT",
            help =
                "Format of the sink's files: csv, jsonl, parquet or orc. Default: by the extension, else csv.")
        @Nullable String fileFormat,
    @Setting(
            flags = "--sink-max-connections",
            label = "N",
            help =
                "Maximum connections to the sink, counted across all runs that set this limit. At least 4.")
        @Nullable Integer maxConnections,
    @Setting(
            flags = "--sink-table",
            label = "TABLE",
            help = "Table to write. Default: the source table's name.")
        @Nullable String table,
    @Setting(
            flags = "--sink-schema",
            label = "SCHEMA",
            help =
                "Schema of the sink tables. Default: the source's schema if both are the same engine, else the sink's default schema.")
        @Nullable String schema,
    @Setting(
            flags = "--sink-columns",
            label = "COLUMN",
            commaSeparated = true,
            help = "Sink columns, matched with the source's by position. Default: matched by name.")
        List<String> columns,
    @Setting(
            flags = "--sink-where",
            label = "SQL",
            help =
                "A predicate on the sink's columns that selects the rows which belong to this job. No other row is compared or deleted. Default: the source's filter, except that the complete modes then replace the whole table.")
        @Nullable String where,
    @Setting(flags = "--sink-auto-create", help = "Create a missing sink table. Default: true.")
        Boolean autoCreate,
    @Setting(
            flags = "--sink-add-columns",
            help = "Add a source column that the sink table lacks, instead of refusing the job.")
        boolean addColumns,
    @Setting(
            flags = "--sink-staging-table",
            label = "TABLE",
            help =
                "Use this existing table for staging. Rowferry empties it, but never creates or drops it.")
        @Nullable String stagingTable,
    @Setting(
            flags = "--sink-staging-table-alias",
            label = "NAME",
            help = "Base name for the staging table that Rowferry creates.")
        @Nullable String stagingTableAlias,
    @Setting(
            flags = "--sink-staging-schema",
            label = "SCHEMA",
            help = "Schema of generated staging tables. Default: the sink table's.")
        @Nullable String stagingSchema,
    @Setting(
            flags = "--sink-disable-truncate",
            help =
                "In complete mode, keep the existing rows and append. In incremental mode, do not empty the named staging table first.")
        boolean disableTruncate,
    @Setting(
            flags = "--sink-empty-first",
            help =
                "In complete mode, empty a table that has rows and load it directly. This needs no room for a second copy, but a failure loses the old rows.")
        boolean emptyFirst,
    @Setting(
            flags = "--sink-disable-index",
            help = "Drop the sink's non-unique indexes for the load and build them again after it.")
        boolean disableIndex,
    @Setting(
            flags = "--sink-analyze",
            help = "Refresh the sink's planner statistics after the load.")
        boolean analyze,
    @Setting(
            flags = "--sink-keep-sequences",
            help =
                "Do not advance the sink's sequences. They may then generate numbers that are already in use.")
        boolean keepSequences,
    @Setting(
            flags = "--sink-allow-orphans",
            help =
                "Accept rows that violate a foreign key which was not enforced during the load. A table that Rowferry creates is then left without that key.")
        boolean allowOrphans,
    @Setting(
            flags = "--sink-before-sql",
            label = "SQL",
            help = "Statement to run in the sink before its tables are prepared.")
        List<String> beforeSql,
    @Setting(
            flags = "--sink-after-sql",
            label = "SQL",
            help = "Statement to run in the sink after the new rows are in place.")
        List<String> afterSql)
    implements Endpoint {

  public SinkSpec {
    connection = FieldChecks.blankToNull(connection);
    connect = FieldChecks.connect(connect, connection, "sink.connect");
    parameters = FieldChecks.orEmpty(parameters);
    columns = FieldChecks.orEmpty(columns);
    beforeSql = FieldChecks.orEmpty(beforeSql);
    afterSql = FieldChecks.orEmpty(afterSql);
    autoCreate = requireNonNullElse(autoCreate, true);
    fileFormat = FieldChecks.blankToNull(fileFormat);
    table = FieldChecks.blankToNull(table);
    schema = FieldChecks.blankToNull(schema);
    FieldChecks.sinkFilter(where, "sink.where");
    stagingTable = FieldChecks.blankToNull(stagingTable);
    ConnectionLimit.check(maxConnections, "sink.maxConnections");
    if (emptyFirst && (disableTruncate || where != null)) {
      throw new InvalidJobException(
          "sink.emptyFirst",
          "empties the whole table, so it cannot be combined with sink.disableTruncate or sink.where");
    }
  }

  @Override
  public String toString() {
    return StoreUrl.of(connect).place();
  }
}
