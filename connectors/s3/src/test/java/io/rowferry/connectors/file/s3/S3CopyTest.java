package io.rowferry.connectors.file.s3;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.S3Server;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestStore;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class S3CopyTest {
  private static final String TABLE = "CREATE TABLE t(id int PRIMARY KEY, s text)";

  private final TestBucket bucket = new TestBucket();

  @ParameterizedTest
  @ValueSource(strings = {"t.parquet", "t.orc", "t.csv", "t.jsonl.gz"})
  @Tag("long")
  void anObjectOfSeveralPartsIsAddedToAndReadInChunks(String name) {
    Db source = postgres(TABLE).fill("t", 3000, "n, repeat(md5(n::text), 125)");
    TestStore object =
        bucket.at("deep/" + name, "parquet.compression", "none", "orc.compression", "none");
    Copy copy = Copy.of(source, object, "t").with("chunkRows", 1400);
    copy.with("source.where", "id > 10").run();
    copy.with("source.where", "id <= 10").with("mode", "append").run();

    Db back = postgres(TABLE);
    Copy.of(object, back, "t").with("chunkRows", 1000).run();

    String digests = "SELECT id, md5(s) FROM t";
    assertThat(back.rows(digests)).isEqualTo(source.rows(digests));
    assertThat(bucket.keys()).containsExactly("deep/" + name);
  }

  @Test
  void aLargeReplacementHasTheSameBytesAsOneThatIsJoinedAndThenMoved() throws Exception {
    Db source = postgres(TABLE).fill("t", 1500, "n, repeat(md5(n::text), 125)");
    TestStore moved =
        bucket.at(
            "moved.csv",
            bucket.session("s3:GetObject", "s3:ListBucket", "s3:PutObject", "s3:DeleteObject"));
    bucket.put("direct.csv", "old\n");

    Copy.of(source, moved, "t").with("chunkRows", 700).run();
    Copy.of(source, bucket.at("direct.csv"), "t").with("chunkRows", 700).run();

    assertThat(bucket.text("direct.csv").lines()).hasSize(1501).startsWith("id,s");
    assertThat(Arrays.mismatch(bucket.bytes("direct.csv"), bucket.bytes("moved.csv")))
        .isEqualTo(-1);
    assertThat(bucket.keys()).containsExactly("direct.csv", "moved.csv");
  }

  @Test
  void aPatternMakesOneTableOfTheObjectsThatMatch() {
    bucket.put("in/2024/a.csv", "id,s\n1,a\n");
    bucket.put("in/2025/01/b.csv", "id,s\n2,b\n");
    bucket.put("in/2025/notes.txt", "no table");
    Db sink = postgres(TABLE);
    Copy.of(bucket.at("in/**/*.csv"), sink, "t").run();
    assertThat(sink.all("t")).containsExactly("1|a", "2|b");
  }

  @Test
  void replicaDbsNamesForTheObjectAndItsCsvHaveTheirEffect() {
    Db source = postgres(TABLE, "INSERT INTO t VALUES (1, 'a')");
    Copy.of(source, bucket.at("out", "keyFileName", "x.csv"), "t").run();
    assertThat(bucket.text("out/x.csv").lines()).containsExactly("id,s", "1,a");

    TestStore older =
        bucket.at(
            "out",
            "csv.keyFileName",
            "y.csv",
            "csv.FieldSeparator",
            ";",
            "csv.TextDelimiter",
            "'",
            "csv.LineDelimiter",
            "\n",
            "csv.AlwaysDelimitText",
            "true",
            "csv.Header",
            "false");
    Copy.of(source, older, "t").run();
    assertThat(bucket.text("out/y.csv")).isEqualTo("'1';'a'\n");
  }

  @Test
  void aWrongKeyOrAMissingObjectLeavesTheSinkAlone() {
    Db db = postgres(TABLE, "INSERT INTO t VALUES (1, 'a')");
    assertThat(Copy.of(db, bucket.at("t.csv", "secretKey", "mistaken"), "t").failure())
        .contains("The secretKey does not match")
        .doesNotContain("mistaken", S3Server.ACCESS_KEY);
    assertThat(Copy.of(bucket.at("t.csv"), db, "t").failure()).contains("There is no file t.csv");
    assertThat(db.all("t")).containsExactly("1|a");
    assertThat(bucket.keys()).isEmpty();
  }

  @Test
  void aSessionThatMayOnlyReadIsASourceButNoSink() throws Exception {
    bucket.put("t.csv", "id,s\n1,a\n");
    TestStore object = bucket.at("t.csv", bucket.session("s3:GetObject", "s3:ListBucket"));
    Db db = postgres(TABLE);
    Copy.of(object, db, "t").run();
    assertThat(db.all("t")).containsExactly("1|a");
    assertThat(Copy.of(db, object, "t").failure()).contains("denies access");
  }

  @Test
  @Tag("long")
  void eachRowBecomesAnObject() {
    Db source =
        postgres(
            "CREATE TABLE t(name text PRIMARY KEY, body bytea, note text, at timestamp)",
            "INSERT INTO t VALUES ('a b/ü+.bin', '\\x00ff', 'né', 'infinity'), ('empty', '', '', NULL)");
    source.fill("t", 30, "'n' || n, int4send(n), n, NULL");

    assertThat(Copy.of(source, rowObjects("bytes", "BODY"), "t").with("chunkRows", 10).run().rows())
        .isEqualTo(32);
    Copy.of(source, rowObjects("texts/", "note"), "t").with("source.where", "note = 'né'").run();

    assertThat(bucket.keys()).hasSize(33);
    assertThat(bucket.bytes("bytes/a b/ü+.bin")).containsExactly(0, -1);
    assertThat(bucket.bytes("bytes/empty")).isEmpty();
    assertThat(bucket.bytes("bytes/n30")).containsExactly(0, 0, 0, 30);
    assertThat(bucket.text("texts/a b/ü+.bin")).isEqualTo("né");
  }

  @Test
  void whatMakesNoObjectIsRefusedByName() {
    Db source = postgres("CREATE TABLE t(name text PRIMARY KEY, body text)");
    TestStore objects = rowObjects("out", "body");
    assertThat(Copy.of(source, rowObjects("out", "bdy"), "t").failure())
        .contains("row.contentColumn is 'bdy'", "name, body");
    assertThat(Copy.of(source, bucket.at("out", "row.isObject", "true"), "t").failure())
        .contains("needs the parameter row.keyColumn");
    assertThat(Copy.of(source, objects, "t").with("mode", "complete-atomic").failure())
        .contains("complete-atomic");
    assertThat(Copy.of(objects, source, "t").failure())
        .contains("row.isObject works only for a sink");
    for (List<String> row :
        List.of(
            List.of("'a', NULL", "column body"),
            List.of("'../a', ''", "'../a' is not a valid object key"))) {
      source.run("TRUNCATE t", "INSERT INTO t VALUES (" + row.get(0) + ")");
      assertThat(Copy.of(source, objects, "t").failure()).contains(row.get(1));
    }
    assertThat(bucket.keys()).allMatch(key -> key.startsWith("out/.rowferry/"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  void twoRowsWithOneKeyFailTheRunInOneChunkOrTwo(int chunkRows) {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, name text, body text)",
            "INSERT INTO t VALUES (1, 'a', 'one'), (2, 'b', 'two')");
    bucket.put("out/a", "old");
    Copy copy = Copy.of(source, rowObjects("out", "body"), "t").with("chunkRows", chunkRows);
    copy.run();
    assertThat(bucket.text("out/a") + bucket.text("out/b")).isEqualTo("onetwo");

    source.run("UPDATE t SET name = 'a'");

    assertThat(copy.failure()).contains("Two rows have the key out/a");
  }

  private TestStore rowObjects(String folder, String content) {
    return bucket.at(
        folder, "row.isObject", "true", "row.keyColumn", "name", "row.contentColumn", content);
  }

  private static Db postgres(String... statements) {
    return POSTGRES.create().run(statements);
  }
}
