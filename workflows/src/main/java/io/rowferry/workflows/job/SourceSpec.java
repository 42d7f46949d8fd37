package io.rowferry.workflows.job;

import io.rowferry.workflows.secret.StoreUrl;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the rows come from. */
public record SourceSpec(
    @Setting(flags = "--source-connect", label = "URL", help = "URL of the source.") String connect,
    @Setting(
            flags = "--source-connection",
            label = "NAME",
            help = "Use this connection, saved through the API, instead of a URL and an account.")
        @Nullable String connection,
    @Setting(flags = "--source-user", label = "NAME", help = "User at the source.")
        @Nullable String user,
    @Setting(
            flags = "--source-password",
            label = "TEXT",
            help = "Password at the source, or a ${NAME} reference to an environment variable.")
        @Nullable String password,
    @Setting(
            flags = "--source-parameter",
            label = "NAME=VALUE",
            help = "Driver property for the source.")
        Map<String, String> parameters,
    @Setting(
            flags = "--source-file-format",
            label = "FORMAT",
            help =
                "Format of the source's files: csv, jsonl, parquet or orc. Default: by the extension, else csv.")
        @Nullable String fileFormat,
    @Setting(
            flags = "--source-max-connections",
            label = "N",
            help =
                "Maximum connections to the source, counted across all runs that set this limit. At least 4.")
        @Nullable Integer maxConnections,
    @Setting(flags = "--source-table", label = "TABLE", help = "The one table or view to copy.")
        @Nullable String table,
    @Setting(
            flags = "--source-tables",
            label = "PATTERN",
            commaSeparated = true,
            help = "Tables to copy; * and ? are wildcards, as in 'public.*,sales.orders'.")
        List<String> tables,
    @Setting(
            flags = "--source-exclude",
            label = "PATTERN",
            commaSeparated = true,
            help = "Tables to leave out of those that the patterns select.")
        List<String> exclude,
    @Setting(
            flags = "--source-columns",
            label = "SQL",
            help = "Select list; expressions are allowed. Default: every column.")
        @Nullable String columns,
    @Setting(
            flags = "--source-where",
            label = "SQL",
            help = "Copy only the rows for which this predicate holds.")
        @Nullable String where,
    @Setting(
            flags = "--source-query",
            label = "SQL",
            help = "Copy this query's result. It overrides the table, the columns and the filter.")
        @Nullable String query,
    @Setting(
            flags = "--source-split-column",
            label = "COLUMN",
            help =
                "Divide the table into chunks by ranges of this column. Default: the most suitable key.")
        @Nullable String splitColumn,
    @Setting(
            flags = "--source-snapshot",
            label = "ID",
            help =
                "Read this exported snapshot. The session that exported it must keep it open until the run ends.")
        @Nullable String snapshot,
    @Setting(
            flags = "--source-allow-hidden-data",
            help =
                "In Oracle and SQL Server, copy what the account can see even if row-level security or masking hides some data from it.")
        boolean allowHiddenData,
    @Setting(
            help =
                "Exact names of tables to read as one chunk each, recording the binary log position of the read. A stream sets this for its first load.")
        List<String> logMarks)
    implements Endpoint {

  public SourceSpec {
    connection = FieldChecks.blankToNull(connection);
    connect = FieldChecks.connect(connect, connection, "source.connect");
    parameters = FieldChecks.orEmpty(parameters);
    tables = FieldChecks.orEmpty(tables);
    exclude = FieldChecks.orEmpty(exclude);
    logMarks = FieldChecks.orEmpty(logMarks);
    fileFormat = FieldChecks.blankToNull(fileFormat);
    table = FieldChecks.blankToNull(table);
    columns = FieldChecks.blankToNull(columns);
    where = FieldChecks.blankToNull(where);
    query = FieldChecks.blankToNull(query);
    ConnectionLimit.check(maxConnections, "source.maxConnections");
  }

  @Override
  public String toString() {
    return StoreUrl.of(connect).place();
  }
}
