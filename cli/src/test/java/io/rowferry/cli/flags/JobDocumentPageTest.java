package io.rowferry.cli.flags;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.Setting;
import io.rowferry.workflows.job.TableSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual's table of settings equal to the declarations. */
class JobDocumentPageTest {
  private static final Path PAGE = Path.of("../docs/reference/job-document.md");
  private static final String MARK =
      "<!-- The rest is generated from the @Setting declarations. -->\n";

  @Test
  void thePageListsTheSettingsAsTheyAreDeclared() throws IOException {
    String page = Files.readString(PAGE);
    String current =
        page.substring(0, page.indexOf(MARK) + MARK.length())
            + table("Settings", Job.class)
            + table("Settings of one table", TableSpec.class);
    if (Boolean.getBoolean("updateDocs")) {
      Files.writeString(PAGE, current);
    }
    assertThat(Files.readString(PAGE))
        .withFailMessage(
            "docs/reference/job-document.md is stale. Run: mvn test -pl cli -am -Dtest=JobDocumentPageTest -DupdateDocs")
        .isEqualTo(current);
  }

  private static String table(String title, Class<?> type) {
    List<JobField> fields = JobField.of(type, List.of());
    boolean flags = fields.stream().anyMatch(field -> field.setting().flags().length > 0);
    return "\n## "
        + title
        + (flags
            ? "\n\n| Field | Type | Flag | Meaning |\n|---|---|---|---|\n"
            : "\n\n| Field | Type | Meaning |\n|---|---|---|\n")
        + fields.stream().map(field -> row(field, flags)).collect(joining());
  }

  private static String row(JobField field, boolean withFlags) {
    Setting setting = field.setting();
    List<String> cells = new ArrayList<>(List.of("`" + field.name() + "`", type(field)));
    if (withFlags) {
      cells.add(Stream.of(setting.flags()).map(flag -> "`" + flag + "`").collect(joining(", ")));
    }
    cells.add(
        setting.help().replaceAll("[*|$]", "\\\\$0")
            + (setting.environment().isEmpty()
                ? ""
                : " The command line also reads `" + setting.environment() + "`."));
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private static String type(JobField field) {
    Class<?> type = field.component().getType();
    if (field.isBoolean()) {
      return "boolean";
    }
    if (field.isList()) {
      return "list";
    }
    if (field.isMap() || type.isRecord()) {
      return "object";
    }
    return type.isPrimitive() || Number.class.isAssignableFrom(type) ? "number" : "text";
  }
}
