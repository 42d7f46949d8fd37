package io.rowferry.workflows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.JsonDocuments;
import io.rowferry.workflows.stream.StreamSpec;
import io.rowferry.workflows.stream.TransportType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The choice of a transport in a stream's document. */
class StreamSpecTest {
  private static final String DIRECT = "transport: `direct`, replica: {connect: `jdbc:sqlite:r`}";

  @Test
  void aDocumentThatNamesNoTransportMeansKafka() {
    StreamSpec stream = parse("kafka: {prefix: `p`}");

    assertThat(stream.transport()).isEqualTo(TransportType.KAFKA);
    assertThat(stream.kafka().tableTopics()).isTrue();
    assertThat(stream.schemaChanges().publish()).isTrue();
    assertThat(StreamSpec.parse(stream.toTree())).isEqualTo(stream);
  }

  @Test
  void aDirectStreamPublishesNothingAndIsStoredWithoutKafkasSettings() {
    StreamSpec stream = parse(DIRECT + ", schemaChanges: {apply: true}");

    assertThat(stream.kafka().tableTopics()).isFalse();
    assertThat(stream.schemaChanges().publish()).isFalse();
    assertThat(stream.toTree().has("kafka")).isFalse();
    assertThat(StreamSpec.parse(stream.toTree())).isEqualTo(stream);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "transport: `direct` | replica | is missing",
        "transport: `pigeon` | transport | is not one of kafka, direct",
        DIRECT + ", kafka: {prefix: `p`} | kafka | has no effect",
        DIRECT + ", schemaChanges: {publish: true} | schemaChanges.publish | has no effect",
        DIRECT + ", debezium: {`max.batch.size`: `1`} | debezium.max.batch.size | has no effect"
      })
  void aSettingThatDoesNotFitTheTransportIsRefusedByName(String fields, String name, String cause) {
    assertThatThrownBy(() -> parse(fields))
        .isInstanceOf(InvalidJobException.class)
        .hasMessageContainingAll(name, cause);
  }

  private static StreamSpec parse(String fields) {
    String json = "{name: `s`, source: {connect: `jdbc:mysql://h/d`, tables: `*`}, " + fields + "}";
    return StreamSpec.parse(
        JsonDocuments.tree(json.replaceAll("(\\w+): ", "`$1`: ").replace('`', '"')));
  }
}
