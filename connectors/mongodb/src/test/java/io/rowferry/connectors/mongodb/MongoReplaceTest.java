package io.rowferry.connectors.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rowferry.testkit.Copy;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.StepFailure;
import java.util.List;
import org.junit.jupiter.api.Test;

class MongoReplaceTest {
  @Test
  void eachCollectionIsReplacedWholeOrKeptAndTheOutcomeSaysWhich() {
    MongoDb source =
        MongoDb.create()
            .insert("a", "{_id: 1, v: 1}", "{_id: 2, v: 2}", "{_id: 3, v: 3}")
            .insert("b", "{_id: 1, v: 1}", "{_id: 2, v: 1}");
    MongoDb sink =
        MongoDb.create()
            .insert("a", "{_id: 9, v: 9}")
            .insert("b", "{_id: 9, v: 9}")
            .run("{createIndexes: 'b', indexes: [{key: {v: 1}, name: 'one_v', unique: true}]}");
    List<String> old = sink.all("b");
    Copy copy = Copy.of(source, sink).with("source.tables", List.of("a", "b"));
    assertThat(copy.plan().warnings()).anyMatch(text -> text.contains("without transactions"));

    SinkContents left = catchThrowableOfType(StepFailure.class, copy::run).sink();
    assertThat(left.summary().lines())
        .containsExactly(
            "a now holds 3 new rows, in place of 1 old row.",
            "b is unchanged: it still holds its old rows.");
    assertThat(sink.all("a")).isEqualTo(source.all("a"));
    assertThat(sink.all("b")).isEqualTo(old);

    source.run("{delete: 'b', deletes: [{q: {_id: 2}, limit: 1}]}");
    ReplicationResult result = copy.run();
    assertThat(result.replaced()).isEqualTo(4);
    assertThat(result.warnings()).anyMatch(text -> text.contains("without transactions"));
    assertThat(sink.all("b")).isEqualTo(source.all("b"));
    assertThat(sink.leftovers()).isEmpty();
  }
}
