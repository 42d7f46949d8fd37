package io.rowferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.copy.CopyCommand;
import io.rowferry.cli.flags.JobFlags;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of ReplicaDB's settings, as a flag and as a key of an options file, on real databases. */
class ReplicaDbTest {
  /** The sink logs each table that is created there, and each statement that writes {@code t}. */
  private static final String[] SINK = {
    "CREATE SCHEMA elsewhere",
    "CREATE TABLE t(id int PRIMARY KEY, v text)",
    "CREATE INDEX by_v ON t(v)",
    "INSERT INTO t VALUES (9, 'old')",
    "CREATE TABLE stage(id int, v text)",
    "CREATE TABLE log(what text)",
    "CREATE FUNCTION made() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO log SELECT object_identity FROM pg_event_trigger_ddl_commands(); END'",
    "CREATE FUNCTION wrote() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO log VALUES (''by '' || current_setting(''application_name'')); RETURN NULL; END'",
    "CREATE TRIGGER wrote AFTER INSERT ON t EXECUTE FUNCTION wrote()",
    "ALTER TABLE t ENABLE ALWAYS TRIGGER wrote",
    "CREATE EVENT TRIGGER made ON ddl_command_end EXECUTE FUNCTION made()",
    "ALTER EVENT TRIGGER made ENABLE ALWAYS"
  };

  private static final String ROWS = "SELECT string_agg(id || v, ' ' ORDER BY id) FROM ";

  @TempDir Path folder;

  private final Database source = TestServers.postgres().createDatabase();
  private final Database sink = TestServers.postgres().createDatabase();
  private final Map<String, String> environment = new HashMap<>();
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  /**
   * {@code settings} holds keys and values; {@code seen} is a query of the sink, or else "printed".
   */
  private record Case(List<String> settings, String seen, String expected) {}

  private static Case effect(String settings, String seen, String expected) {
    return new Case(List.of(settings.split("; ", -1)), seen, expected);
  }

  private static String logged(String pattern) {
    return "SELECT count(*) FROM log WHERE what LIKE '" + pattern + "'";
  }

  private static final List<Case> CASES =
      List.of(
          effect("mode=COMPLETE", ROWS + "t", "1a 2b 3c"),
          effect("mode=incremental", ROWS + "t", "1a 2b 3c 9old"),
          effect("mode=complete-atomic", logged("public.rowferry_stage_t_%"), "1"),
          effect("mode=cdc", "printed", "'cdc' is not one of"),
          effect("source.connect=jdbc:nothing:", "printed", "Cannot connect to the source"),
          effect("sink.connect=jdbc:nothing:", "printed", "Cannot connect to the sink"),
          effect("source.user=nobody", "printed", "failed for user \"nobody\""),
          effect("sink.user=noone", "printed", "failed for user \"noone\""),
          effect("source.password=wrong", "printed", "connect to the source"),
          effect("sink.password=wrong", "printed", "connect to the sink"),
          effect("source.table=public.OTHER; sink.table=t", ROWS + "t", "7z"),
          effect("source.columns=id, upper(v) AS v", ROWS + "t", "1A 2B 3C"),
          effect("source.where=id = 2", ROWS + "t", "2b"),
          effect("source.query=SELECT * FROM other; source.where=id = 2", ROWS + "t", "7z"),
          effect("sink.table=fresh", ROWS + "fresh", "1a 2b 3c"),
          effect("sink.table=fresh; sink.auto.create=false", "printed", "does not exist"),
          effect("source.columns=v AS x, id AS y; sink.columns=v, id", ROWS + "t", "1a 2b 3c"),
          effect("mode=incremental; sink.staging.table=stage", ROWS + "stage", "1a 2b 3c"),
          effect(
              "mode=incremental; sink.staging.table.alias=mine",
              logged("public.rowferry_stage_mine_%"),
              "1"),
          effect(
              "mode=incremental; sink.staging.schema=elsewhere",
              logged("elsewhere.rowferry_stage_%"),
              "1"),
          effect("sink.disable.truncate", ROWS + "t", "1a 2b 3c 9old"),
          effect("sink.disable.index", logged("public.by_v"), "1"),
          effect("sink.analyze", "SELECT reltuples FROM pg_class WHERE relname = 't'", "3"),
          effect("sink.disable.escape", "printed", "--sink-disable-escape has no effect"),
          effect(
              "quoted.identifiers; source.columns=id AS \"Mixed\"; sink.table=fresh",
              "SELECT sum(\"Mixed\") FROM fresh",
              "6"),
          effect("jobs=3; chunk.rows=1; verbose", "printed", "3 at a time"),
          effect(
              "sink.empty.first; fetch.size=2; max.rejects=1; source.columns=id::int8, v",
              logged("by %"),
              "2"),
          effect(
              "bandwidth.throttling=1; source.columns=id, repeat(v, 700) AS v; sink.before.sql=INSERT INTO log VALUES (clock_timestamp()); sink.after.sql=INSERT INTO log VALUES (clock_timestamp())",
              "SELECT max(what::timestamptz) - min(what::timestamptz) > '2 seconds' FROM log WHERE what LIKE '2%'",
              "t"),
          effect(
              "mode=incremental; incremental.watermark.column=id; incremental.watermark.value=2",
              ROWS + "t",
              "3c 9old"));

  @BeforeEach
  void fill() throws SQLException {
    source.execute(
        "CREATE TABLE t(id int PRIMARY KEY, v text)",
        "INSERT INTO t VALUES (1,'a'),(2,'b'),(3,'c')",
        "CREATE TABLE other AS SELECT 7 AS id, 'z'::text AS v");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachSettingHasItsEffect(boolean inFile) throws SQLException, IOException {
    for (Case each : CASES) {
      sink.execute("DROP SCHEMA IF EXISTS public, elsewhere CASCADE", "CREATE SCHEMA public");
      sink.execute(SINK);
      List<String> settings = settings(each.settings());
      int code =
          inFile
              ? run(
                  "--options-file",
                  file(
                      settings.stream()
                          .map(line -> line.contains("=") ? line : line + "=True")
                          .toList()))
              : run(
                  settings.stream()
                      .map(line -> line.split("=", 2))
                      .map(
                          sides ->
                              "--"
                                  + sides[0].replace('.', '-')
                                  + (sides.length == 2 ? "=" + sides[1] : ""))
                      .toArray(String[]::new));
      if (each.seen().equals("printed")) {
        assertThat(printed.toString(UTF_8)).as("%s", each.settings()).contains(each.expected());
      } else {
        assertThat(code).as(printed.toString(UTF_8)).isZero();
        assertThat(ask(each.seen())).as("%s", each.settings()).isEqualTo(each.expected());
      }
    }
  }

  @Test
  void aQueryGoesToAFileWithNoTableNamed() throws IOException {
    Path csv = folder.resolve("out.csv");
    String file = file(settings(List.of("source.table=", "source.query=SELECT * FROM other")));

    assertThat(run("--options-file", file)).isOne();
    assertThat(printed.toString(UTF_8)).contains("sink.table is needed");
    assertThat(run("--options-file", file, "--sink-connect", csv.toUri().toString()))
        .as(printed.toString(UTF_8))
        .isZero();
    assertThat(Files.readString(csv)).isEqualTo("7,z\r\n");
    assertThat(run("--source-connect", csv.toString(), "--sink-connect", sink.url())).isOne();
    assertThat(printed.toString(UTF_8)).contains("--source-connect must be a URL");
  }

  @Test
  void keysWithNoFlagHaveTheirEffect() throws SQLException, IOException {
    sink.execute(SINK);
    List<String> lines =
        settings(
            List.of(
                "source.table=",
                "replication.table.2.source=other",
                "replication.table.2.sink=t",
                "replication.table.1.source=t",
                "replication.table.1.sink=fresh",
                "sink.connect.parameter.ApplicationName=mine",
                "source.connect.parameter.options=-c default_text_search_config=german",
                "source.columns=id, current_setting('default_text_search_config') AS v",
                "sentry.dsn=unused",
                "sink.tabel=x"));
    assertThat(run("--options-file", file(lines))).as(printed.toString(UTF_8)).isZero();
    assertThat(List.of(ask(ROWS + "t"), ask("SELECT count(*) FROM fresh"), ask(logged("by mine"))))
        .containsExactly("7pg_catalog.german", "3", "1");
    assertThat(printed.toString(UTF_8))
        .containsPattern("sentry.dsn in .* has no effect")
        .containsPattern("sink.tabel in .* has no effect");
  }

  @Test
  void flagsOverrideTheFileWhoseValuesComeFromTheEnvironment() throws SQLException, IOException {
    environment.putAll(Map.of("PW", source.password(), "LEAST", "1"));
    String file =
        file(
            settings(
                List.of(
                    "source.password=${PW}",
                    "source.where=id > \\\r\n  ${LEAST}",
                    "sink.table=lost",
                    "MODE = complete  ")));
    assertThat(run("--options-file", file, "--sink-table", "won", "-j=1"))
        .as(printed.toString(UTF_8))
        .isZero();
    assertThat(ask(ROWS + "won")).isEqualTo("2b 3c");
    environment.remove("LEAST");
    assertThat(run("--options-file", file)).isOne();
    assertThat(printed.toString(UTF_8)).contains("source.where", "LEAST", "not set");
    environment.put("REPLICADB_CONFIGURATION", String.join("\n", settings(List.of("jobs=many"))));
    assertThat(run("--options-file", "conf/replicadb.conf")).isOne();
    assertThat(printed.toString(UTF_8))
        .contains("In conf/replicadb.conf, jobs must be a whole number");
  }

  @Test
  void filesHaveNoHeaderAndTheFormatThatIsNamed() throws SQLException, IOException {
    sink.execute(SINK);
    Path csv = folder.resolve("rows.csv");
    Path orc = folder.resolve("rows.data");
    succeeds("sink.connect=" + csv.toUri());
    assertThat(Files.readAllLines(csv)).containsExactly("1,a", "2,b", "3,c");
    succeeds(
        "source.connect=" + csv.toUri(),
        "source.columns=id, v",
        "source.connect.parameter.columns.types=INTEGER, VARCHAR",
        "source.file.format=csv",
        "sink.connect=" + orc.toUri(),
        "sink.file.format=orc");
    assertThat(Files.readAllBytes(orc)).startsWith("ORC".getBytes(UTF_8));
    String back = file(settings(List.of("source.connect=" + orc.toUri())));
    assertThat(run("--options-file", back, "--source-file-format", "orc"))
        .as(printed.toString(UTF_8))
        .isZero();
    assertThat(ask(ROWS + "t")).isEqualTo("1a 2b 3c");
    assertThat(run("--options-file", back, "--source-file-format", "avro")).isOne();
    assertThat(printed.toString(UTF_8)).contains("avro");
    Path lines = folder.resolve("rows.out");
    assertThat(
            run(
                "--options-file",
                file(settings(List.of("sink.connect=" + lines.toUri()))),
                "--sink-file-format",
                "json"))
        .as(printed.toString(UTF_8))
        .isZero();
    assertThat(Files.readAllLines(lines)).contains("{\"id\":1,\"v\":\"a\"}");
  }

  @Test
  void helpAndVersionIgnoreTheOtherArguments() {
    assertThat(run("--nonsense", "-h")).isZero();
    assertThat(printed.toString(UTF_8)).contains("--options-file");
    assertThat(run("--version")).isZero();
    assertThat(printed.toString(UTF_8)).startsWith("rowferry ");
  }

  private void succeeds(String... own) throws IOException {
    assertThat(run("--options-file", file(settings(List.of(own)))))
        .as(printed.toString(UTF_8))
        .isZero();
  }

  /** Returns the settings for the source, the sink and the table, with these overrides. */
  private List<String> settings(List<String> own) {
    Map<String, String> lines = new LinkedHashMap<>();
    Stream.concat(
            Stream.of(
                "source.connect=" + source.url(),
                "source.user=" + source.user(),
                "source.password=" + source.password(),
                "source.table=t",
                "sink.connect=" + sink.url(),
                "sink.user=" + sink.user(),
                "sink.password=" + sink.password()),
            own.stream())
        .forEach(line -> lines.put(line.replaceFirst("(?s)=.*", ""), line));
    return List.copyOf(lines.values());
  }

  /** The file is written as Windows would save it. */
  private String file(List<String> lines) throws IOException {
    return Files.writeString(folder.resolve("job.conf"), "\uFEFF" + String.join("\r\n", lines))
        .toString();
  }

  private int run(String... arguments) {
    printed.reset();
    PrintStream both = new PrintStream(printed, true, UTF_8);
    return new Dispatcher(
            List.of(new CopyCommand(new JobFlags(environment), new StopSignal())), both, both)
        .run(arguments);
  }

  private String ask(String query) throws SQLException {
    try (Connection connection = sink.connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      result.next();
      return result.getString(1);
    }
  }
}
