package io.rowferry.connectors.mongodb;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.workflows.run.ReplicationResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests copies between MongoDB collections and PostgreSQL tables. */
class MongoTablesTest {
  private final MongoDb mongo = MongoDb.create();
  private final Db postgres = POSTGRES.create();

  @Test
  void aNullOrMissingFieldShiftsNoColumn() {
    mongo.insert("t", "{_id: 1, a: 'A', b: 'B'}", "{_id: 2, b: 'B'}", "{_id: 3, b: 'B', a: null}");

    verified(out());

    assertThat(postgres.all("t")).containsExactly("1|A|B", "2|<null>|B", "3|<null>|B");
  }

  @Test
  void whatSamplingMissedIsKeptOrNamed() {
    mongo.insert(
        "t",
        "{_id: 1, a: 1}",
        "{_id: 2, a: 2}",
        "{_id: 3, a: 2.5, late: NumberLong('9007199254740993')}",
        "{_id: 4, a: 4.0}");
    Copy copy = out().with("source.parameters", Map.of("sample", "1"));

    assertThat(copy.failure()).contains("field late", "sample=all");
    assertThat(copy.with("source.columns", "{a: 1}").failure())
        .contains("_id=3", "column a", "2.5", "sample=all");

    verified(out().with("source.parameters", Map.of("sample", "all")));
    assertThat(postgres.all("t"))
        .containsExactly("1|1|<null>", "2|2|<null>", "3|2.5|9007199254740993", "4|4|<null>");

    postgres.run("DROP TABLE t", "CREATE TABLE t(a numeric, late bigint)");
    verified(copy.with("source.columns", "a, late"));
    assertThat(postgres.all("t"))
        .containsExactly("1|<null>", "2.5|9007199254740993", "2|<null>", "4.0|<null>");
  }

  @Test
  void eachTypeGetsAColumnThatHoldsIt() {
    mongo.insert(
        "t",
        """
        {_id: ObjectId('0123456789abcdef01234567'), ok: true, n: 1, f: 0.1, d: NumberDecimal('1234567890123456789012345678901.230'),
         at: ISODate('2024-05-06T07:08:09.012Z'), b: BinData(0, 'AP8='), u: UUID('00000000-0000-4000-8000-00000000000a'),
         md5: BinData(5, 'AP8='), wide: NumberLong('9007199254740993'), mixed: 'x', 'a.b': 'dot', '$c': 'dollar'}""",
        """
        {_id: ObjectId('0123456789abcdef01234568'), n: NumberLong('-9223372036854775808'), f: NaN, d: NumberDecimal('-Infinity'),
         at: {$date: {$numberLong: '-62167219200000'}}, wide: 0.5, mixed: null}""",
        "{_id: ObjectId('0123456789abcdef01234569'), d: NumberDecimal('1E+3'), at: {$date: {$numberLong: '253402300800000'}}, mixed: 1}");

    verified(out());

    assertThat(
            postgres.rows(
                "SELECT string_agg(format_type(atttypid, atttypmod), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0"))
        .containsExactly(
            "character varying(24), boolean, bigint, double precision, numeric, timestamp(3) with time zone, bytea, uuid, json, numeric, json, text, text");
    assertThat(postgres.all("t"))
        .containsExactly(
            "0123456789abcdef01234567|t|1|0.1|1234567890123456789012345678901.230|2024-05-06 07:08:09.012+00|0x00ff|00000000-0000-4000-8000-00000000000a|{\"$binary\": {\"base64\": \"AP8=\", \"subType\": \"05\"}}|9007199254740993|\"x\"|dot|dollar",
            "0123456789abcdef01234568|<null>|-9223372036854775808|NaN|-Infinity|0001-01-01 00:00:00+00 BC|<null>|<null>|<null>|0.5|null|<null>|<null>",
            "0123456789abcdef01234569|<null>|<null>|<null>|1000|10000-01-01 00:00:00+00|<null>|<null>|<null>|<null>|1|<null>|<null>");
  }

  @Test
  void nestedValuesComeBackFromJsonWithTheirTypes() {
    mongo.insert(
        "t",
        """
        {_id: 'a', v: [1, NumberLong('9007199254740993'), 1.0, 0.30000000000000004, NaN, NumberDecimal('1.10'), NumberDecimal('0.1234567890123456789012345'), null, true, 'é😀"',
         ObjectId('0123456789abcdef01234567'), ISODate('2024-05-06T07:08:09.010Z'), ISODate('1960-01-01T00:00:00Z'), BinData(3, 'AQI='), Timestamp(5, 6), /a/i,
         MinKey, {$code: 'f'}, [], {}, {'a.b': {'$c': 1}}]}""",
        "{_id: 'b', v: null}",
        "{_id: 'c'}");
    MongoDb back = MongoDb.create();

    verified(out());
    verified(Copy.of(postgres, back, "t"));

    assertThat(postgres.rows("SELECT v->>1, v->5, v->11 FROM t WHERE _id = 'a'"))
        .containsExactly(
            "9007199254740993|{\"$numberDecimal\":\"1.10\"}|{\"$date\":\"2024-05-06T07:08:09.010Z\"}");
    assertThat(back.all("t")).isEqualTo(mongo.all("t"));
    assertThat(back.bytes("t")).isEqualTo(mongo.bytes("t"));
  }

  @Test
  void aTablesColumnsBecomeTypedFieldsAndItsKeysIndexes() {
    postgres.run(
        "CREATE TABLE t(id int PRIMARY KEY, big bigint, d numeric(6,2), day date, ms timestamptz(3), us timestamp, u uuid, j jsonb, mail text UNIQUE, \"a.b\" boolean)",
        """
        INSERT INTO t VALUES (1, 1, 1.10, '2024-05-06', '2024-05-06 07:08:09.012+02', '2024-05-06 07:08:09.0001', '00000000-0000-4000-8000-00000000000a', '{"$oid": "no", "n": 1.5}', NULL, true),
          (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");

    ReplicationResult result = verified(in());

    assertThat(mongo.fields("t"))
        .containsExactly(
            "{id: 1, big: NumberLong(1), d: NumberDecimal(1.10), day: ISODate(2024-05-06T00:00:00.000Z), ms: ISODate(2024-05-06T05:08:09.012Z), us: 2024-05-06T07:08:09.000100, u: new BinData(4, AAAAAAAAQACAAAAAAAAACg==), j: {n: 1.5, $oid: no}, mail: null, a.b: true}",
            "{id: 2, big: null, d: null, day: null, ms: null, us: null, u: null, mail: null, a.b: null}");
    assertThat(result.warnings())
        .singleElement()
        .asString()
        .contains("type of us", "timestamps=date");
    assertThat(
            mongo.indexes("t").stream()
                .filter(index -> index.containsKey("unique"))
                .map(index -> index.getDocument("key").getFirstKey()))
        .containsExactlyInAnyOrder("id", "mail");

    Copy asDates = in().with("sink.parameters", Map.of("timestamps", "date"));
    assertThat(asDates.failure()).contains("id=1", "column us", "3 digits");
    postgres.run("UPDATE t SET us = '2024-05-06 07:08:09'");
    verified(asDates);
    verified(in());
    assertThat(mongo.fields("t"))
        .allMatch(document -> document.contains("us: ISODate(2024-05-06T07:08:09.000Z)"));
  }

  @Test
  void aMergeSetsOnlyTheTablesFieldsAndFindsObjectIdsByTheirText() {
    mongo.insert("t", "{_id: ObjectId('0123456789abcdef01234567'), v: 1, j: {a: 1}, own: true}");
    postgres.run(
        "CREATE TABLE t(_id text PRIMARY KEY, v int, j json)",
        "INSERT INTO t VALUES ('0123456789abcdef01234567', 2, NULL)");

    verified(in().with("mode", "incremental"));

    assertThat(mongo.all("t"))
        .containsExactly("{_id: ObjectId(0123456789abcdef01234567), v: 2, own: true}");
  }

  @Test
  void aCompoundIdIsAKeyAndAnExistingJsonColumnGetsJson() {
    mongo.insert("t", "{_id: {a: 1, b: 'x'}, v: '12'}", "{_id: {a: 2, b: 'x'}, v: null}");

    verified(out().with("mode", "incremental"));
    assertThat(postgres.rows("SELECT _id->>'a', v FROM t")).containsExactly("1|12", "2|<null>");

    postgres.run("ALTER TABLE t ALTER v TYPE jsonb USING NULL");
    verified(out().with("mode", "incremental"));
    assertThat(postgres.rows("SELECT _id->>'a', v FROM t")).containsExactly("1|\"12\"", "2|null");
  }

  @Test
  void aFileIsReadTheSameWayWhateverTheCollectionHoldsByThen(@TempDir Path folder)
      throws IOException {
    Path file = Files.writeString(folder.resolve("t.csv"), "id,at\n1,2024-05-06 07:08:09.000123\n");
    Copy copy = in().with("source.connect", file.toUri().toString());

    verified(copy);
    verified(copy);

    assertThat(mongo.fields("t"))
        .singleElement()
        .asString()
        .contains("at: 2024-05-06T07:08:09.000123");
  }

  @Test
  void aRealIdIsNeverLeftOutUnasked() {
    postgres.run("CREATE TABLE t(v int)", "INSERT INTO t VALUES (1)");
    in().run();
    mongo.insert("t", "{v: 2}");

    assertThat(out().failure()).contains("no column _id");
    assertThat(out().with("source.parameters", Map.of("sample", "1")).failure())
        .contains("field _id");
    out().with("transforms", List.of("_id=drop")).run();
    assertThat(postgres.all("t")).containsExactly("1", "2");
  }

  @Test
  void rowsThatMongoDbRefusesAreNamedOrSetAside() {
    mongo.run("{create: 't', validator: {id: {$ne: 3}}}");
    postgres
        .run("CREATE TABLE t(id int PRIMARY KEY, d numeric)")
        .fill("t", 8, "n, CASE n WHEN 6 THEN 1e40 + 1 ELSE 1e40 END");

    assertThat(in().failure()).contains("id=3", "validation");
    assertThat(in().with("maxRejects", 2).run().rejected()).isEqualTo(2);

    assertThat(mongo.collection("t").distinct("id", Integer.class))
        .containsExactly(1, 2, 4, 5, 7, 8);
    assertThat(mongo.all("t")).hasSize(6);
    assertThat(mongo.all("rowferry_rejects"))
        .hasSize(2)
        .anyMatch(
            reject ->
                reject.contains("row_key: id=6, column_name: d") && reject.contains("34 digits"));
  }

  @Test
  void verifyTellsATextFromANumberAndRepairFixesIt() {
    postgres.run("CREATE TABLE t(id int PRIMARY KEY, s text)").fill("t", 3, "n, n");
    in().run();
    mongo.run(
        "{update: 't', updates: [{q: {id: 1}, u: {$set: {s: 1}}}, {q: {id: 2}, u: {$set: {id: 9}}}]}");

    assertThat(in().verify().found().counts().total()).isEqualTo(3);
    assertThat(in().with("repair", true).verify().equal()).isTrue();
    assertThat(mongo.fields("t"))
        .containsExactlyInAnyOrder("{id: 1, s: 1}", "{id: 2, s: 2}", "{id: 3, s: 3}");
    assertThat(mongo.collection("t").distinct("s", String.class)).containsExactly("1", "2", "3");
  }

  private static ReplicationResult verified(Copy copy) {
    ReplicationResult result = copy.with("verify", true).run();
    assertThat(result.verification().found().differing()).isEmpty();
    return result;
  }

  private Copy out() {
    return Copy.of(mongo, postgres, "t");
  }

  private Copy in() {
    return Copy.of(postgres, mongo, "t");
  }
}
