package io.rowferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A job whose warnings arise in the opposite order to their severity. */
class WarningOutputTest {
  private static final String DATA = "Warnings about data that may differ or was left out:";
  private static final String SCHEMA = "Warnings about parts of the schema that were not copied:";
  private static final String NOTES = "Notes on speed and operation:";

  private final Database source = TestServers.postgres().createDatabase();
  private final Database sink = TestServers.postgres().createDatabase();
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @BeforeEach
  void createTables() throws SQLException {
    source.execute(
        "CREATE TABLE a(id int PRIMARY KEY, v text, fresh int)",
        "INSERT INTO a VALUES (1, 'ok', 1), (2, 'too long', 2)",
        "CREATE TABLE b(id int PRIMARY KEY)",
        "COMMENT ON TABLE b IS 'not copied'");
    sink.execute("CREATE TABLE a(id int PRIMARY KEY, v varchar(2))");
  }

  @Test
  void aCopyEndsWithAllItsWarningsGroupedMostSeriousFirst() {
    run("copy");

    List<String> lines = err.toString(UTF_8).lines().toList();
    assertThat(lines)
        .filteredOn(line -> line.endsWith(":"))
        .containsExactly(SCHEMA, NOTES, DATA, SCHEMA, NOTES);
    assertThat(String.join("\n", lines.subList(lines.indexOf(DATA), lines.size())))
        .containsSubsequence(DATA + "\n  - 1 row(s)", SCHEMA, "public.b", NOTES, "Column fresh")
        .doesNotContain("[data]");
  }

  @Test
  void aPlanGroupsItsWarnings() {
    run("plan");

    assertThat(out.toString(UTF_8)).containsSubsequence(SCHEMA, "public.b", NOTES, "Column fresh");
  }

  @Test
  void theJsonResultHasAListOfStringsOrderedBySeverity() throws IOException {
    run("copy", "--json");

    assertThat(new ObjectMapper().readTree(out.toString(UTF_8)).get("warnings"))
        .map(JsonNode::textValue)
        .map(warning -> warning.substring(0, warning.indexOf(' ')))
        .containsExactly("[data]", "[schema]", "[note]");
  }

  private void run(String... command) {
    List<String> arguments = new ArrayList<>(List.of(command));
    arguments.addAll(
        List.of(
            "--source-tables=*",
            "--sink-add-columns",
            "--max-rejects=1",
            "--source-connect",
            source.url(),
            "--source-user",
            source.user(),
            "--source-password",
            source.password(),
            "--sink-connect",
            sink.url(),
            "--sink-user",
            sink.user(),
            "--sink-password",
            sink.password()));
    int exitCode =
        new Dispatcher(
                Main.commands(new StopSignal()),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8))
            .run(arguments.toArray(String[]::new));
    assertThat(exitCode).as(err.toString(UTF_8)).isZero();
  }
}
