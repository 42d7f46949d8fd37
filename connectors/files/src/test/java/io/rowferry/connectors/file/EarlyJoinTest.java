package io.rowferry.connectors.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.ChunkStaging;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EarlyJoinTest {
  private static final TableName STAGE = new TableName("", "stage");
  private static final List<Column> COLUMNS =
      List.of(Column.of("s", "binary (STRING)", ValueType.of(Kind.TEXT), false));

  @TempDir Path folder;

  @Test
  void theDraftGrowsInChunkOrderAndBecomesTheFile() throws IOException {
    try (Store<SinkSession> store = staged("t.csv", true);
        SinkSession first = store.session()) {
      load(first, 7, "a");
      copy(store, 8, "b");
      assertThat(draft()).isEmpty();

      first.commit();
      Path draft = draft().orElseThrow();
      assertThat(draft).hasContent("s\na\nb");
      Path link = Files.createLink(folder.resolve("link"), draft);
      copy(store, 10, "d");
      assertThat(draft).hasContent("s\na\nb");
      try (Store<SinkSession> otherProcess = open("t.csv")) {
        copy(otherProcess, 9, "c");
      }

      assertThat(publish(store, "t.csv")).asString(UTF_8).isEqualTo("s\r\na\r\nb\r\nc\r\nd\r\n");
      assertThat(Files.isSameFile(link, folder.resolve("t.csv"))).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDraftThatWasCutOrDeletedIsNotUsed(boolean deleted) throws IOException {
    try (Store<SinkSession> store = staged("t.csv", true)) {
      copy(store, 0, "a");
      copy(store, 1, "b");
      Path draft = Files.writeString(draft().orElseThrow(), "s\r\n");
      if (deleted) {
        Files.delete(draft);
      }
      copy(store, 2, "c");

      assertThat(publish(store, "t.csv")).asString(UTF_8).isEqualTo("s\r\na\r\nb\r\nc\r\n");
    }
  }

  /** Chunks come in any order and from two processes. Some fail first, and some are replaced. */
  @ParameterizedTest
  @ValueSource(strings = {"t.csv", "t.csv.gz", "t.jsonl", "t.parquet"})
  void theFileHasTheSameBytesAsAfterAnOrdinaryJoin(String name) throws IOException {
    byte[] expected;
    try (Store<SinkSession> store = staged(name, false)) {
      IntStream.range(0, 4).forEach(chunk -> copy(store, chunk, "right " + chunk));
      expected = publish(store, name);
    }
    Random random = new Random(name.hashCode());
    for (int round = 0; round < 8; round++) {
      List<Integer> order = new ArrayList<>(List.of(0, 1, 2, 3));
      Collections.swap(order, random.nextInt(4), random.nextInt(4));
      int stale = random.nextInt(8);
      try (Store<SinkSession> store = staged(name, true);
          Store<SinkSession> otherProcess = open(name)) {
        for (int chunk : order) {
          if (random.nextInt(4) == 0) {
            try (SinkSession failed = store.session()) {
              load(failed, chunk, "never committed");
            }
          }
          copy(
              random.nextInt(6) == 0 ? otherProcess : store,
              chunk,
              (chunk == stale ? "stale " : "right ") + chunk);
        }
        if (order.contains(stale)) {
          commit(store, sink -> sink.get(ChunkStaging.class).deleteChunk(STAGE, stale));
          copy(store, stale, "right " + stale);
        }

        assertThat(publish(store, name)).isEqualTo(expected);
      }
    }
  }

  private Store<SinkSession> open(String name) {
    return new FileConnector()
        .openSink(new StoreAddress("file:" + folder.resolve(name), null, null, Map.of()));
  }

  private Store<SinkSession> staged(String name, boolean announced) {
    Store<SinkSession> store = open(name);
    commit(
        store,
        sink -> {
          sink.records().create();
          sink.get(Staging.class)
              .create(STAGE, sink.catalog().soleTable().orElseThrow(), List.of());
          if (announced) {
            sink.get(AtomicReplace.class).expectReplace(STAGE);
          }
        });
    return store;
  }

  private byte[] publish(Store<SinkSession> store, String name) throws IOException {
    commit(
        store,
        sink ->
            sink.get(AtomicReplace.class)
                .replace(sink.catalog().soleTable().orElseThrow(), STAGE, COLUMNS));
    commit(store, sink -> sink.get(SinkTables.class).drop(STAGE));
    assertThat(folder.resolve(".rowferry/stage")).doesNotExist();
    return Files.readAllBytes(folder.resolve(name));
  }

  /** Only the draft has the header. */
  private Optional<Path> draft() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve(".rowferry/stage"))) {
      for (Path file : files.toList()) {
        if (Files.readString(file).startsWith("s\r\n")) {
          return Optional.of(file);
        }
      }
    }
    return Optional.empty();
  }

  private static void copy(Store<SinkSession> store, int chunk, String value) {
    commit(store, sink -> load(sink, chunk, value));
  }

  private static void load(SinkSession sink, int chunk, String value) {
    RowBatch batch = new RowBatch(1, 1);
    batch.addText(value);
    sink.locks().enter("run", "chunk " + chunk);
    sink.load(STAGE, COLUMNS, RowStream.of(batch));
  }

  private static void commit(Store<SinkSession> store, Consumer<SinkSession> work) {
    try (SinkSession sink = store.session()) {
      work.accept(sink);
      sink.commit();
    }
  }
}
