package io.rowferry.testkit.contract;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static io.rowferry.testkit.StoreFeature.EMPTY_STRINGS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.Repair;
import io.rowferry.workflows.verify.TableDifferences;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that verification finds each difference in the sink, and that a repair removes it. */
public abstract class VerifyContract implements SqlStoreUnderTest {
  protected static final String PEOPLE =
      "CREATE TABLE people (id int PRIMARY KEY, name varchar(40), score int)";

  private static final Pattern KEY_NAME = Pattern.compile("\\w+=");

  /** An empty database of the store under test, which is new for each test. */
  @SuppressWarnings("NullAway.Init")
  protected Db sink;

  @BeforeEach
  protected void createSink() {
    sink = create();
  }

  @FromEverySource
  @Essential
  void aCopyOfEveryTypeIsEqualAndAChangeInAnyColumnIsNamedAndRepaired(TestDialect from) {
    Db source = from.create(from.everyTypeTable().toArray(String[]::new));
    Copy copy = Copy.of(source, sink, "t");
    if (!supports(EMPTY_STRINGS)) {
      copy.with("sink.parameters", Map.of("emptyAsNull", "true"));
    }
    assertThat(differences(requireNonNull(copy.with("verify", true).run().verification())))
        .isEmpty();
    List<String> before = sink.all("t");
    List<String> columns =
        copy.plan().tables().get(0).columns().stream()
            .map(PlanReport.ColumnReport::sink)
            .skip(1)
            .toList();

    sink.run(
        "CREATE TABLE other AS SELECT * FROM t WHERE id = 2",
        "UPDATE t SET "
            + columns.stream()
                .map("\"%1$s\" = (SELECT \"%1$s\" FROM other)"::formatted)
                .collect(joining(", "))
            + " WHERE id = 1");
    VerificationResult result = copy.with("repair", true).verify();

    assertThat(differences(result))
        .containsExactly("t CHANGED id=1 " + sink.lowerCaseNames(columns.toString()));
    assertThat(result.equal()).isTrue();
    assertThat(sink.all("t")).isEqualTo(before);
  }

  @FromEverySource
  @Essential
  void namesExactlyTheChangedTheDeletedAndTheAddedRowOfASchemaAndRepairsThem(TestDialect from) {
    Db source =
        from.create(
                "CREATE TABLE artist (id int PRIMARY KEY, name varchar(40))",
                "CREATE TABLE album (id int PRIMARY KEY, artist int, price decimal(8,2), FOREIGN KEY (artist) REFERENCES artist (id))",
                "CREATE TABLE tag (album int, label varchar(9), PRIMARY KEY (album, label), FOREIGN KEY (album) REFERENCES album (id))")
            .fill("artist", 50, "n, 'artist ' || n")
            .fill("album", 900, "n, n % 50 + 1, n * 0.25")
            .fill("tag", 900, "n, 'l' || (n % 7)");
    Copy copy =
        Copy.of(source, sink)
            .with("source.tables", List.of("*"))
            .with("chunkRows", 200)
            .with("jobs", 3);
    copy.run();
    VerificationResult clean = copy.verify();
    assertThat(clean)
        .isEqualTo(
            new VerificationResult(
                true, new Comparison(3, 1850, 1850, Counts.NONE, 0, List.of()), null));
    List<List<String>> before = Stream.of("artist", "album", "tag").map(sink::all).toList();

    sink.run(
        "UPDATE album SET price = price + 0.01 WHERE id = 700",
        "DELETE FROM tag WHERE album = 8",
        "INSERT INTO artist VALUES (51, 'stray')");
    VerificationResult found = copy.verify();
    assertThat(found.equal()).isFalse();
    assertThat(differences(found))
        .containsExactly(
            "album CHANGED id=700 [price]",
            "artist EXTRA id=51 []",
            "tag MISSING album=8, label=l1 []");

    assertThat(repaired(copy)).containsExactly(1L, 1L, 1L);
    assertThat(Stream.of("artist", "album", "tag").map(sink::all).toList()).isEqualTo(before);
    assertThat(sink.parents("tag"))
        .isEqualTo(dialect().getsForeignKeys() ? List.of("album") : List.of());
    assertThat(sink.leftovers()).isEmpty();
  }

  @FromEverySource
  void keysThatTheEnginesOrderDifferentlyAreMatched(TestDialect from) {
    Db source =
        from.create("CREATE TABLE words (word varchar(20) PRIMARY KEY, n int)")
            .fill(
                "words",
                600,
                "CASE n % 4 WHEN 0 THEN 'a' WHEN 1 THEN 'B' WHEN 2 THEN '_' ELSE 'É' END || n, n");
    sink.run("CREATE TABLE words (word varchar(20) PRIMARY KEY, n int)");
    Copy copy = Copy.of(source, sink, "words").with("chunkRows", 100);
    copy.run();
    List<String> before = sink.all("words");

    sink.run("UPDATE words SET word = 'A4' WHERE n = 4");

    assertThat(differences(copy.verify()))
        .containsExactly("words MISSING word=a4 []", "words EXTRA word=A4 []");
    assertThat(repaired(copy)).containsExactly(1L, 0L, 1L);
    assertThat(sink.all("words")).isEqualTo(before);
  }

  @Test
  void comparingWritesNothingAndNullIsNeitherEmptyNorZero() {
    Db source =
        create(
            PEOPLE,
            "INSERT INTO people VALUES (1, NULL, NULL), (2, 'a', 1), (3, 'b ', 1), (4, 'c', 1), (5, 'd', 2)");
    sink.run(
        PEOPLE,
        "INSERT INTO people VALUES (1, '', 0), (2, 'A', 1), (3, 'b', 1), (4, 'c', 2), (5, 'd', 1)");

    assertThat(differences(Copy.of(source, sink, "people").verify()))
        .containsExactly(
            supports(EMPTY_STRINGS)
                ? "people CHANGED id=1 [name, score]"
                : "people CHANGED id=1 [score]",
            "people CHANGED id=2 [name]",
            "people CHANGED id=3 [name]",
            "people CHANGED id=4 [score]",
            "people CHANGED id=5 [score]");
    assertThat(sink.tables()).containsExactly("people");
  }

  @Test
  void theSignOfAZeroCountsWhereTheSinkKeepsItAndIsRefusedElsewhere() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t (id int PRIMARY KEY, d real)", "INSERT INTO t VALUES (1, '-0')");
    sink.run(
        "CREATE TABLE t (id int PRIMARY KEY, d double precision)", "INSERT INTO t VALUES (1, 0)");

    VerificationResult result = Copy.of(source, sink, "t").with("repair", true).verify();

    assertThat(differences(result))
        .containsExactly(result.equal() ? "t CHANGED id=1 [d]" : "t REFUSED id=1 [d]");
  }

  @Test
  void countsEveryDifferenceAndListsSomeOfEachKind() {
    Db source = people(30_000);
    sink.run(PEOPLE).fill("people", 30_000, "n + 1, 'name ' || (n + 1), -1");
    Copy copy = Copy.of(source, sink, "people");

    TableDifferences table = copy.verify().found().differing().get(0);

    assertThat(table.counts()).isEqualTo(new Counts(1, 1, 29_999, 0));
    assertThat(table.listed())
        .hasSize(TableDifferences.MAX_LISTED)
        .map(row -> sink.lowerCaseNames(row.key()))
        .startsWith("id=1", "id=30001");
    assertThat(repaired(copy)).containsExactly(1L, 29_999L, 1L);
    assertThat(sink.all("people")).isEqualTo(source.all("people"));
  }

  @Test
  void aTableWithNoKeyIsComparedWithItsRepeatsAndShowsNoValue() {
    Db source =
        create(
            "CREATE TABLE log (line varchar(9), n int)",
            "INSERT INTO log VALUES ('a', 1), ('a', 1), ('a', 1), ('b', NULL)");
    sink.run(
        "CREATE TABLE log (line varchar(9), n int)",
        "INSERT INTO log VALUES ('a', 1), ('b', NULL)");
    Copy copy = Copy.of(source, sink, "log");
    assertThat(repaired(copy)).containsExactly(2L, 0L, 0L);

    sink.run("INSERT INTO log VALUES ('b', NULL), ('b', NULL), ('secret', 1)");
    VerificationResult result = copy.verify();

    assertThat(result.found().counts()).isEqualTo(new Counts(0, 3, 0, 0));
    assertThat(result.toString())
        .doesNotContain("secret")
        .contains("all the job's rows there are rewritten");
    assertThat(sink.all("log")).isEqualTo(source.all("log"));
  }

  @Test
  void incrementalModeIgnoresTheWatermarkAndKeepsExtraRowsUnlessItDeletes() {
    Db source = people(5);
    sink.run(
        "CREATE TABLE people (id int PRIMARY KEY, name varchar(40), score int, note varchar(9))");
    Copy copy =
        Copy.of(source, sink, "people")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "score")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true);
    copy.run();
    sink.run(
        "UPDATE people SET name = 'old', note = 'mine' WHERE id = 1",
        "INSERT INTO people VALUES (9, 'kept', 9, NULL)");

    assertThat(differences(copy.verify())).containsExactly("people CHANGED id=1 [name]");
    assertThat(repaired(copy)).containsExactly(0L, 1L, 0L);
    assertThat(sink.all("people")).contains("1|name 1|1|mine", "9|kept|9|<null>");
    assertThat(repaired(copy.with("incremental.deleteMissing", true))).containsExactly(0L, 0L, 1L);
  }

  @Test
  void appendModeWantsEachSourceRowAndLeavesEarlierOnesAlone() {
    Db source = people(2);
    sink.run(
        "CREATE TABLE people (id int, name varchar(40), score int)",
        "INSERT INTO people VALUES (1, 'earlier', 1), (2, 'name 2', 2), (2, 'name 2', 2)");

    assertThat(repaired(Copy.of(source, sink, "people").with("mode", "append")))
        .containsExactly(1L, 0L, 0L);
    assertThat(sink.all("people"))
        .containsExactly("1|earlier|1", "1|name 1|1", "2|name 2|2", "2|name 2|2");
  }

  @Test
  void aKeyThatTheSinkRepeatsIsADifference() {
    Db source = people(2);
    sink.run(
        "CREATE TABLE people (id int, name varchar(40), score int)",
        "INSERT INTO people VALUES (1, 'name 1', 1), (2, 'name 2', 2), (2, 'name 2', 2)");

    VerificationResult merging =
        Copy.of(source, sink, "people").with("mode", "incremental").with("repair", true).verify();

    assertThat(differences(merging)).containsExactly("people EXTRA id=2 []");
    assertThat(merging.equal()).isFalse();
    assertThat(Copy.of(source, sink, "people").with("repair", true).verify().equal()).isTrue();
    assertThat(sink.all("people")).isEqualTo(source.all("people"));
  }

  @Test
  void aRejectedRowIsADifferenceThatARepairLeaves() {
    Db source = people(3).run("UPDATE people SET name = NULL WHERE id = 2");
    sink.run("CREATE TABLE people (id int PRIMARY KEY, name varchar(40) NOT NULL, score int)");
    Copy copy = Copy.of(source, sink, "people").with("maxRejects", 1);
    copy.run();
    sink.run("DELETE FROM people WHERE id = 3");

    VerificationResult result = copy.with("repair", true).verify();

    assertThat(differences(result))
        .containsExactly("people MISSING id=3 []", "people REFUSED id=2 [name]");
    assertThat(requireNonNull(result.repair()).remaining().counts())
        .isEqualTo(new Counts(0, 0, 0, 1));
    assertThat(result.equal()).isFalse();
    assertThat(sink.all("people")).containsExactly("1|name 1|1", "3|name 3|3");
  }

  @Test
  void aMissingTableOrColumnIsADifferenceAndAGeneratedColumnIsLeftToTheSink() {
    Db source =
        people(2).run("CREATE TABLE absent (id int)", "CREATE TABLE narrow (id int, more int)");
    sink.run(
        "CREATE TABLE people (id int PRIMARY KEY, name varchar(40), score int GENERATED ALWAYS AS (id * 10) STORED)",
        "CREATE TABLE narrow (id int)");

    VerificationResult result =
        Copy.of(source, sink).with("source.tables", List.of("*")).with("repair", true).verify();

    assertThat(requireNonNull(result.repair()).remaining().differing())
        .map(table -> sink.lowerCaseNames(requireNonNull(table.problem())))
        .containsExactly(
            "The sink has no such table, or the account cannot see it.",
            "The sink table has no column more.");
    assertThat(sink.all("people")).containsExactly("1|name 1|10", "2|name 2|20");
  }

  protected Db people(int rows) {
    return create(PEOPLE).fill("people", rows, "n, 'name ' || n, n");
  }

  /** The rows inserted, updated and deleted by a repair that must leave no difference. */
  protected static List<Long> repaired(Copy copy) {
    VerificationResult result = copy.with("repair", true).verify();
    assertThat(result.equal()).as(result.toString()).isTrue();
    Repair repair = requireNonNull(result.repair());
    return List.of(repair.inserted(), repair.updated(), repair.deleted());
  }

  /**
   * Describes each difference in one line. Names are in lower case, and keys omit the quotes that
   * SQLite puts around a text.
   */
  public static List<String> differences(VerificationResult result) {
    List<String> lines =
        result.found().differing().stream()
            .flatMap(
                table ->
                    table.listed().stream()
                        .map(
                            row ->
                                table.sink().replaceFirst(".*\\.", "").toLowerCase(Locale.ROOT)
                                    + " "
                                    + row.kind()
                                    + " "
                                    + KEY_NAME
                                        .matcher(row.key().replace("'", ""))
                                        .replaceAll(name -> name.group().toLowerCase(Locale.ROOT))
                                    + " "
                                    + row.columns().toString().toLowerCase(Locale.ROOT)))
            .toList();
    assertThat(result.found().counts().total()).as(result.toString()).isEqualTo(lines.size());
    return lines;
  }
}
