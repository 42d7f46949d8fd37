package io.rowferry.connectors.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  @Test
  void agreesWithTheJdkOnTheBytesAtEveryEdge() {
    byte[] edges = HexFormat.of().parseHex("007f808f909fa0bfc0c1c2dfe0e1edeff0f1f4f5ff");
    Random random = new Random(1);
    for (int round = 0; round < 200_000; round++) {
      byte[] bytes = new byte[random.nextInt(6)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = edges[random.nextInt(edges.length)];
      }
      assertThat(Utf8.isWellFormed(bytes, 0, bytes.length))
          .as(() -> HexFormat.of().formatHex(bytes))
          .isEqualTo(Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes));
    }
  }
}
