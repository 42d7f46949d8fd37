package io.rowferry.api.connection;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.http.HttpStatus;

/**
 * The settings that the USER role may put in a job: none that names a server or path, reads the
 * worker's environment or is run as SQL. Unlisted settings are for administrators.
 */
final class UserSettings {
  private static final Set<String> TABLE_NAMES =
      Set.of(
          "source.table",
          "source.tables",
          "source.exclude",
          "sink.table",
          "sink.schema",
          "sink.stagingTableAlias",
          "sink.stagingSchema",
          "tables.source",
          "tables.sink");

  private static final Set<String> OTHERS =
      Set.of(
          "source.connection",
          "source.fileFormat",
          "source.splitColumn",
          "sink.connection",
          "sink.fileFormat",
          "sink.columns",
          "sink.autoCreate",
          "sink.addColumns",
          "sink.disableTruncate",
          "sink.disableIndex",
          "sink.analyze",
          "tables.splitColumn",
          "tables.mode",
          "tables.chunkRows",
          "tables.keyColumns",
          "tables.incremental",
          "tables.transforms",
          "mode",
          "keyColumns",
          "incremental",
          "transforms",
          "typeOverrides",
          "zeroDatesToNull",
          "stripNuls",
          "foldNames",
          "keepNames",
          "hashKey",
          "jobs",
          "chunkRows",
          "fetchSize",
          "bandwidthThrottling",
          "maxRejects",
          "requireSnapshot",
          "allowInconsistent",
          "resume",
          "allowNewRun",
          "verify",
          "repair");

  private static final Set<String> GROUPS = Set.of("", "source", "sink", "tables");
  private static final Pattern PATH = Pattern.compile("[/\\\\]|\\.\\.");

  private UserSettings() {}

  /**
   * {@code files} says that an endpoint is not a JDBC database, so a table name may become a path.
   */
  static void check(Job job, boolean files) {
    check("", JobDocuments.toTree(job), files);
  }

  private static void check(String field, JsonNode value, boolean files) {
    if (value.isArray()) {
      value.forEach(item -> check(field, item, files));
    } else if (GROUPS.contains(field)) {
      value
          .properties()
          .forEach(
              part ->
                  check(
                      (field.isEmpty() ? "" : field + ".") + part.getKey(),
                      part.getValue(),
                      files));
    } else if (!TABLE_NAMES.contains(field) && !OTHERS.contains(field)) {
      throw refusal(
          field,
          "set " + field + ". Name connections that were granted to you, or run a saved job");
    } else if (value.toString().contains("${")) {
      throw refusal(field, "write a ${NAME} reference, as in " + field);
    } else if (files && TABLE_NAMES.contains(field) && PATH.matcher(value.asText()).find()) {
      throw refusal(field, "write a path, as in " + field);
    }
  }

  private static Problem refusal(String field, String action) {
    return Problem.inField(
        HttpStatus.FORBIDDEN, field, "Only an administrator may " + action + ".");
  }
}
