package io.rowferry.connectors.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.model.Filters;
import io.rowferry.testkit.Copy;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MongoToMongoTest {
  private static final String[] EVERY_KIND_OF_ID =
      Stream.of(
              "MinKey",
              "null",
              "NaN",
              "-Infinity",
              "-1",
              "0.5",
              "NumberLong(2)",
              "NumberDecimal('2.5')",
              "3",
              "Infinity",
              "''",
              "'a'",
              "{$symbol: 'b'}",
              "'c'",
              "{}",
              "{a: 1}",
              "{a: NaN}",
              "{a: 'x', b: [1]}",
              "{b: 0}",
              "BinData(0, 'AQ==')",
              "BinData(128, 'AQ==')",
              "UUID('00000000-0000-4000-8000-00000000000a')",
              "ObjectId('000000000000000000000001')",
              "ObjectId('ffffffffffffffffffffffff')",
              "false",
              "true",
              "ISODate('1960-01-01T00:00:00Z')",
              "ISODate('2024-01-01T00:00:00Z')",
              "Timestamp(1, 1)",
              "Timestamp(2, 1)",
              "{$code: 'f()'}",
              "MaxKey")
          .map(id -> "{_id: " + id + ", v: 1}")
          .toArray(String[]::new);
  private static final String EVERY_TYPE =
      """
      {_id: 1, secret: 'x', int: 1, long: NumberLong(1), double: 1.0, zero: -0.0, decimal: NumberDecimal('1.10'), text: 'é\\u0000"', none: null,
       date: {$date: {$numberLong: '-9000000000000000'}}, time: Timestamp(5, 6), bytes: BinData(128, 'AQI='), old: BinData(2, 'AQI='), pattern: /a.b/i,
       code: {$code: 'f', $scope: {a: 1}}, undefined: undefined, min: MinKey, 'a.b': 1, '$price': 2, '': 3,
       small: {n: NumberLong(1)}, nested: {z: [1, {y: null}], a: ObjectId('0123456789abcdef01234567')}}""";

  private final MongoDb source = MongoDb.create();
  private final MongoDb sink = MongoDb.create();

  @ParameterizedTest
  @EnumSource(Mode.class)
  void everyByteArrivesInEveryMode(Mode mode) {
    source.insert("c", EVERY_TYPE, "{_id: 2, z: 1, int: 'other order'}");
    // {_id: 3, s: <no UTF-8>, d: 1, d: 2, t: Timestamp(0, 0)}
    RawBsonDocument odd =
        new RawBsonDocument(
            HexFormat.of()
                .parseHex(
                    "30000000"
                        + "105f69640003000000"
                        + "02730002000000ff00"
                        + "10640001000000"
                        + "10640002000000"
                        + "1174000000000000000000"
                        + "00"));
    source
        .client()
        .getDatabase(source.database().name())
        .runCommand(
            BsonDocument.parse("{insert: 'c', bypassEmptyTsReplacement: true}")
                .append("documents", new BsonArray(List.of(odd))));
    assertThat(source.bytes("c").get(2))
        .endsWith("1064000100000010640002000000117400000000000000000000")
        .contains("ff00");
    Copy copy = copy().with("mode", mode).with("verify", true);

    assertThat(copy.plan().tables().get(0).passThrough()).isTrue();
    assertThat(copy.run().verification().equal()).isTrue();
    assertThat(sink.bytes("c")).isEqualTo(source.bytes("c"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void chunksCoverEveryKindOfId(int rowsEach) {
    source.insert("c", EVERY_KIND_OF_ID);

    assertThat(copy().with("chunkRows", rowsEach).run().chunks()).isGreaterThan(5);
    assertThat(sink.bytes("c")).hasSize(EVERY_KIND_OF_ID.length).isEqualTo(source.bytes("c"));
  }

  @Test
  void sampledBoundsCoverTheRareKindsToo() {
    source.insert("c", EVERY_KIND_OF_ID).fill("c", 50_000, "{_id: 'k#'}");

    ReplicationResult result = copy().with("chunkRows", 20_000).run();

    assertThat(result.chunks()).isBetween(3L, 4L);
    assertThat(result.oneSnapshot()).isFalse();
    assertThat(sink.bytes("c")).isEqualTo(source.bytes("c"));
  }

  @Test
  void aSplitColumnMayBeMissingNullOrAnArray() {
    source
        .fill("c", 20, "{_id: #, n: #}")
        .insert(
            "c",
            "{_id: 21}",
            "{_id: 22, n: null}",
            "{_id: 23, n: [1, 19]}",
            "{_id: 24, n: []}",
            "{_id: 25, n: 'x'}",
            "{_id: 26, n: 5.0}");

    assertThat(
            copy()
                .with("source.splitColumn", "n")
                .with("allowInconsistent", true)
                .with("chunkRows", 5)
                .run()
                .chunks())
        .isGreaterThan(3);
    assertThat(sink.bytes("c")).isEqualTo(source.bytes("c"));
  }

  @Test
  void indexesCollationAndValidatorAreCarriedOverAndSurviveEachMode() {
    source
        .run("{create: 'a.b', collation: {locale: 'en', strength: 2}}")
        .insert(
            "a.b", "{_id: 'a', n: 1}", "{_id: 'B', n: 2}", "{_id: 'c', n: 3}", "{_id: 'D', n: -4}")
        .run(
            "{collMod: 'a.b', validator: {n: {$gt: 0}}, validationLevel: 'moderate', validationAction: 'warn'}")
        .run(
            """
            {createIndexes: 'a.b', indexes: [{name: 'u', key: {n: -1}, unique: true}, {name: 'ttl', key: {at: 1}, expireAfterSeconds: 9},
             {name: 'p', key: {'x.y': 1}, partialFilterExpression: {n: {$gt: 1}}}, {name: 't', key: {s: 'text'}, collation: {locale: 'simple'}}]}""")
        .run("{create: 'clustered', clusteredIndex: {key: {_id: 1}, unique: true}}")
        .fill("clustered", 5, "{_id: #}")
        .run("{create: 'empty'}")
        .run("{create: 'view', viewOn: 'clustered', pipeline: []}");

    for (String mode : List.of("complete", "complete", "complete-atomic", "incremental")) {
      Copy.of(source, sink)
          .with("source.tables", List.of("*"))
          .with("chunkRows", 2)
          .with("mode", mode)
          .with("sink.disableIndex", mode.equals("complete"))
          .run();

      assertThat(sink.collections())
          .containsExactlyInAnyOrder("a.b", "clustered", "empty", "rowferry_ledger");
      for (String name : List.of("a.b", "clustered", "empty")) {
        assertThat(sink.bytes(name)).isEqualTo(source.bytes(name));
        assertThat(sink.indexes(name)).isEqualTo(source.indexes(name));
        assertThat(sink.options(name)).isEqualTo(source.options(name));
      }
    }
  }

  @Test
  void aFilterAProjectionAPipelineAndAViewSelect() {
    source.fill("c", 6, "{_id: #, n: #, tags: ['a', 'b'], deep: {x: #, y: 0}}");

    verified(copy().with("source.where", "{n: {$gt: 4}}").with("source.columns", "{'deep.x': 1}"));
    assertThat(sink.all("c")).containsExactly("{_id: 5, deep: {x: 5}}", "{_id: 6, deep: {x: 6}}");

    verified(
        copy()
            .with(
                "source.query",
                "[{$match: {n: 2}}, {$unwind: '$tags'}, {$project: {_id: 0, tags: 1}}]"));
    assertThat(sink.fields("c")).containsExactly("{tags: a}", "{tags: b}");

    verified(copy().with("source.query", "[{$group: {_id: null, sum: {$sum: '$n'}}}]"));
    assertThat(sink.all("c")).containsExactly("{_id: null, sum: 21}");

    source.run("{create: 'v', viewOn: 'c', pipeline: [{$match: {n: 3}}, {$project: {n: 1}}]}");
    verified(Copy.of(source, sink, "v"));
    assertThat(sink.all("v")).containsExactly("{_id: 3, n: 3}");

    assertThat(copy().with("source.query", "[{$unwind: '$tags'}]").failure()).contains("same _id");
  }

  @Test
  void transformsChangeTheirFieldsAndNothingElse() {
    source.insert(
        "c",
        EVERY_TYPE,
        "{_id: 2, late: 1, secret: null, text: 'b', zero: 1}",
        "{_id: 3}",
        "{_id: 4, int: 2, secret: 'y'}");
    List<String> expected =
        source.all("c").stream()
            .map(
                document ->
                    document
                        .replace("secret: x", "secret: X")
                        .replace("secret: y", "secret: Y")
                        .replace(" int:", " whole:")
                        .replaceFirst(", zero: [-.\\d]+", ""))
            .toList();
    Copy copy = copy().with("source.parameters", Map.of("sample", "2"));

    verified(copy.with("transforms", List.of("secret=upper", "int=rename:whole", "zero=drop")));
    assertThat(sink.all("c")).isEqualTo(expected);

    verified(copy.with("transforms", List.of("secret=drop")));
    assertThat(sink.all("c"))
        .isEqualTo(
            source.all("c").stream()
                .map(document -> document.replaceFirst(", secret: \\w+", ""))
                .toList());

    source.insert("c", "{_id: 2.5, SECRET: 'z'}", "{_id: 9}");
    assertThat(copy.failure()).contains("field SECRET");
  }

  @Test
  void incrementalReplacesByIdFromItsWatermarkAndDeletesWhatIsMissing() {
    source.fill("c", 3, "{_id: #, at: ISODate('2024-01-0#T00:00:00Z'), old: true}");
    Copy copy =
        copy()
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "at")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true)
            .with("incremental.deleteMissing", true)
            .with("source.parameters", Map.of("sample", "1"));
    copy.run();

    source.collection("c").deleteMany(Filters.in("_id", 2, 3));
    source.insert(
        "c",
        "{_id: 3, at: ISODate('2024-02-01T00:00:00Z')}",
        "{_id: 4}",
        "{_id: 5, at: 'another type'}");
    ReplicationResult second = copy.run();

    assertThat(List.of(second.rows(), second.deleted())).containsExactly(3L, 1L);
    assertThat(sink.bytes("c")).isEqualTo(source.bytes("c"));
  }

  @Test
  void anotherKeyKeepsTheSinksId() {
    source.insert("c", "{_id: 1, a: 1, b: 'x', v: 'new'}", "{_id: 2, a: 1, b: 'y'}");
    sink.insert("c", "{_id: 'kept', a: 1, b: 'x', old: 1}", "{_id: 'gone', a: 2, b: 'x'}");
    Copy copy =
        copy()
            .with("mode", "incremental")
            .with("keyColumns", List.of("a", "b"))
            .with("incremental.deleteMissing", true);

    copy.run();
    assertThat(sink.all("c"))
        .containsExactly("{_id: 2, a: 1, b: y}", "{_id: kept, a: 1, b: x, v: new}");
    assertThat(sink.indexes("c")).hasSize(1);

    source.insert("c", "{_id: 3, a: 1.0, b: 'y'}");
    assertThat(copy.failure()).contains("more than one row with (a, b)");
  }

  @Test
  void verifyNamesWhatDiffersAndRepairRestoresTheBytes() {
    source.insert(
        "c",
        EVERY_TYPE,
        "{_id: 2, int: 1}",
        "{_id: 'three', rare: 1}",
        "{_id: {four: 4}}",
        "{_id: 5, none: null}");
    Copy copy = copy().with("source.parameters", Map.of("sample", "1"));
    copy.run();
    sink.collection("c").deleteMany(BsonDocument.parse("{}"));
    sink.insert(
        "c",
        "{_id: 2, int: NumberLong(1)}",
        "{_id: 'three', rare: 2}",
        "{_id: 5}",
        "{_id: ObjectId('0123456789abcdef01234567')}");

    assertThat(
            copy.verify().found().differing().get(0).listed().stream()
                .map(row -> row.kind() + " " + row.key() + " " + row.columns()))
        .containsExactlyInAnyOrder(
            "MISSING _id=1 []",
            "MISSING _id={\"four\":4} []",
            "EXTRA _id=ObjectId(0123456789abcdef01234567) []",
            "CHANGED _id=2 [int]",
            "CHANGED _id=5 [none]",
            "CHANGED _id=\"three\" [(other fields)]");

    assertThat(copy.with("repair", true).verify().equal()).isTrue();
    assertThat(sink.bytes("c")).isEqualTo(source.bytes("c"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void documentsOfTheLargestSizeArriveInEveryPath() {
    int padding = 16 * 1024 * 1024 - 22;
    source.insert("c", "{_id: 1}");
    source
        .collection("c")
        .insertOne(
            new RawBsonDocument(
                BsonDocument.parse("{_id: 2}").append("s", new BsonString("x".repeat(padding))),
                new BsonDocumentCodec()));

    for (String mode : List.of("complete", "incremental")) {
      sink.collection("c").drop();
      copy().with("mode", mode).run();
      assertThat(
              sink.collection("c").find(Filters.eq(2)).first().getString("s").getValue().length())
          .isEqualTo(padding);
    }
  }

  private static void verified(Copy copy) {
    assertThat(copy.with("chunkRows", 2).with("verify", true).run().verification().equal())
        .isTrue();
  }

  private Copy copy() {
    return Copy.of(source, sink, "c");
  }
}
