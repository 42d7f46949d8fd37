package io.rowferry.connectors.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TabbedTextTest {
  private static final List<String> PIECES =
      List.of("\\", "\t", "\n", "\r", "\0", "\1", "\16", "]", "N", "é", "\u0709", "plain text");

  @Test
  void copyingByWordsEscapesTheSameCharactersAsReplacingThem() {
    Column text = Column.neutral("s", ValueType.of(Kind.TEXT), true);
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      RowBatch batch = new RowBatch(2, 1000);
      StringBuilder expected = new StringBuilder();
      for (int cell = 2 * (1 + random.nextInt(round + 1)); cell > 0; cell--) {
        StringBuilder value = new StringBuilder();
        random
            .ints(random.nextInt(9), 0, PIECES.size())
            .mapToObj(PIECES::get)
            .forEach(value::append);
        boolean isNull = random.nextInt(10) == 0;
        batch.addText(isNull ? null : value.toString());
        expected
            .append(isNull ? "\\N" : escaped(value.toString()))
            .append(cell % 2 == 0 ? '\t' : '\n');
      }

      assertThat(UTF_8.decode(new TabbedText(List.of(text, text), "").encode(batch)).toString())
          .isEqualTo(expected.toString());
    }
  }

  private static String escaped(String value) {
    return value
        .replace("\\", "\\\\")
        .replace("\t", "\\t")
        .replace("\n", "\\n")
        .replace("\r", "\\r")
        .replace("\0", "\\0");
  }
}
