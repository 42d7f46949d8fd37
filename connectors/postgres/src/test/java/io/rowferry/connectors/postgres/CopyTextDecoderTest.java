package io.rowferry.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CopyTextDecoderTest {
  private static final List<String> PIECES =
      List.of(
          "\\\\", "\\t", "\\n", "\\r", "\\b", "\\\\N", "\1", "]", " ", "é", "\u070a", "plain text");

  private final Random random = new Random(1);

  @Test
  void decodingByWordsGivesTheSameCellsAsByBytes() {
    List<Kind> kinds = new ArrayList<>(List.of(Kind.values()));
    for (int round = 0; round < 200; round++) {
      Collections.shuffle(kinds, random);
      List<Kind> columns = kinds.subList(0, 1 + random.nextInt(kinds.size()));
      CopyTextDecoder decoder = new CopyTextDecoder(columns);
      RowBatch byWords = new RowBatch(columns.size(), 100);
      RowBatch byBytes = new RowBatch(columns.size(), 100);
      for (int row = 0; row < 60; row++) {
        String line = columns.stream().map(this::cell).collect(joining("\t", "", "\n"));
        decoder.add(line.getBytes(UTF_8), byWords);
        decoder.addByBytes(line.getBytes(UTF_8), byBytes);
        for (int column = 0; column < columns.size(); column++) {
          assertThat(byWords.cell(row, column)).as(line).isEqualTo(byBytes.cell(row, column));
        }
      }
      // A chunk's checksum covers these bytes.
      assertThat(Arrays.copyOf(byWords.data(), byWords.sizeInBytes()))
          .isEqualTo(Arrays.copyOf(byBytes.data(), byBytes.sizeInBytes()));
    }
  }

  private String cell(Kind kind) {
    if (random.nextInt(8) == 0) {
      return "\\N";
    }
    return switch (kind) {
      case BOOLEAN -> oneOf("t", "f");
      case BINARY -> oneOf("\\\\x", "\\\\x00", "\\\\x5c090aff0102030405");
      case INSTANT -> oneOf("2024-05-06 07:08:09.1+00", "0044-03-15 12:00:00+00 BC", "-infinity");
      case TEXT, JSON, OTHER ->
          random.ints(random.nextInt(5), 0, PIECES.size()).mapToObj(PIECES::get).collect(joining());
      case INTEGER, DECIMAL, FLOAT, BITS, DATE, TIME, TIMESTAMP, UUID ->
          String.valueOf(random.nextLong() >> random.nextInt(Long.SIZE));
    };
  }

  private String oneOf(String... values) {
    return values[random.nextInt(values.length)];
  }
}
