package io.rowferry.api.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.api.history.ReplicationStatus.Chunks;
import io.rowferry.workflows.replication.FinishedTasks;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChartsTest {
  @Test
  void theMapShowsEachTaskWhereItStands() {
    assertThat(
            ChunkMap.of(
                new FinishedTasks(7, 5, List.of(1, 3, 4)),
                new Chunks(2, 1, 7),
                Map.of(1, 'f', 3, 'r')))
        .isEqualTo("dfdr...");
    assertThat(
            ChunkMap.of(new FinishedTasks(5, 3, List.of(0)), new Chunks(2, 3, 5), Map.of(3, 'r')))
        .isEqualTo("rddrr");
    assertThat(ChunkMap.of(new FinishedTasks(0, 0, List.of()), new Chunks(2, 0, 5), Map.of()))
        .isEqualTo("dd...");
    assertThat(ChunkMap.of(new FinishedTasks(3, 1, List.of(0)), new Chunks(9, 0, 9), Map.of()))
        .isEqualTo("ddd");
    assertThat(ChunkMap.of(new FinishedTasks(0, 0, List.of()), new Chunks(0, 0, 0), Map.of()))
        .isEmpty();
  }

  @Test
  void aSharedCellIsDoneOnlyWhenAllOfItsTasksAre() {
    assertThat(
            ChunkMap.of(
                new FinishedTasks(4000, 45, List.of(12)),
                new Chunks(44, 1, 4000),
                Map.of(3999, 'r')))
        .isEqualTo("d.dd" + ".".repeat(395) + "r");
  }

  @Test
  void aLongRunKeepsFewSamplesFromItsStartToItsEnd() {
    List<Sample> course = List.of();
    for (int second = 2; second <= 86_400; second += 2) {
      course = Sample.extend(course, new Sample(second, second * 10L), second == 86_400);
    }
    assertThat(course)
        .hasSizeBetween(Sample.MAX_SAMPLES / 2, Sample.MAX_SAMPLES)
        .startsWith(new Sample(0, 0))
        .endsWith(new Sample(86_400, 864_000));
  }
}
