package io.rowferry.activities.stream.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.StoredTableList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Each record is read into the engine's types and written again. The JSON is the stored format. */
class StoredStreamRecordsTest {
  @Test
  void aTableKeepsEveryField() {
    assertKept(
        """
        {"since":"s","source":{"table":{"name":{"schema":"a","name":"t"},"storage":"UNLOGGED",
        "columns":[{"name":"c","nativeType":"mood","type":{"kind":"TEXT","length":1,"precision":2,
        "scale":3,"traits":["PADDED"],"labels":["sad"]},"nullable":true,"generated":false,
        "wireType":"w","definition":"d","verbatim":true}],"primaryKey":["c"],
        "indexes":[{"name":"i","columns":["c"],"unique":true,"definition":"(c)"}],
        "foreignKeys":[{"name":"f","table":{"schema":"a","name":"t"},"columns":["c"],
        "parent":{"schema":"b","name":"p"},"parentColumns":["id"],"actions":"x","options":"y"}],
        "nativeParts":{"body":"b","clauses":[{"name":"n","column":"c","sql":"q"}],
        "types":[{"schema":"a","qualifiedName":"a.mood","column":"c","statement":"st"}],
        "leftBehind":["l"]}},"key":["k"],"identity":"1","storage":"2","revision":"3",
        "facts":{"c":{"type":"4","identity":"5","filled":true,"filling":"6"}},
        "partitions":{"7":{"version":"8","logged":true}},
        "enums":{"a.mood":[{"id":"9","version":"10","text":"sad"}]}},
        "sink":{"schema":"r","name":"u"},"from":"0a","settled":"0b","next":11}
        """,
        json ->
            ChangeJson.write(
                StoredReplicatedTable.of(
                    ChangeJson.read(json, StoredReplicatedTable.class).restore())));
  }

  @Test
  void aPositionKeepsEveryFieldWithEitherTransport() {
    UnaryOperator<String> rewrite =
        json ->
            ChangeJson.write(
                StoredWorkerPosition.of(
                    ChangeJson.read(json, StoredWorkerPosition.class).restore()));
    assertKept(
        """
        {"owner":"o","next":1,"order":"0a","changes":2}
        """,
        rewrite);
    assertKept(
        """
        {"owner":"o","next":1,"order":"0a","changes":2,"checkpoint":{"format":1,
        "position":{"order":"09","offset":{"pos":3}},"sequence":4,"history":5,
        "counted":[{"table":{"schema":"a","name":"t"},"changes":6}],
        "ahead":[{"table":{"schema":"a","name":"u"},"changes":7}]}}
        """,
        rewrite);
  }

  @Test
  void aDeadLetterKeepsEveryField() {
    assertKept(
        """
        {"offset":1,"table":{"schema":"a","name":"t"},"key":"k","row":"id=1","cause":"c"}
        """,
        json ->
            ChangeJson.write(
                StoredDeadLetter.of(ChangeJson.read(json, StoredDeadLetter.class).restore())));
  }

  @Test
  void theCapturedTablesKeepEveryFieldAndIgnoreALaterReleasesFields() {
    assertKept(
        """
        {"format":1,"life":"g","run":"r","tables":[{"table":{"schema":"a","name":"t"},"since":"s"}]}
        """,
        json ->
            ChangeJson.write(
                StoredTableList.of(StoredTableList.parse(json.replace("{", "{\"later\":[1],")))));
  }

  private static void assertKept(String lines, UnaryOperator<String> rewrite) {
    String json = lines.replace("\n", "");
    assertThat(rewrite.apply(json)).isEqualTo(json);
  }
}
