package io.rowferry.connectors.file.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.file.StoredFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStorageTest {
  private static final int MB = 1 << 20;

  private final LocalStorage storage = new LocalStorage();

  @Test
  void filesAreJoinedExactlyWhereverTheirEndsFallInADiskBlock(@TempDir Path folder)
      throws IOException {
    Random random = new Random(1);
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    List<StoredFile> inputs = new ArrayList<>();
    for (int size : new int[] {6 * MB, 1, 0, 6 * MB + 4095, 4 * MB + 1, 77, 5 * MB + 123, 4 * MB}) {
      byte[] bytes = new byte[size];
      random.nextBytes(bytes);
      expected.write(bytes);
      inputs.add(
          storage.find(Files.write(folder.resolve("part" + size), bytes).toString()).orElseThrow());
    }
    Path whole = folder.resolve("whole");

    storage.concatenate(whole.toString(), inputs.subList(0, 5));
    storage.append(whole.toString(), inputs.subList(5, 6));
    storage.append(whole.toString(), inputs.subList(6, 8));

    assertThat(Arrays.mismatch(Files.readAllBytes(whole), expected.toByteArray())).isEqualTo(-1);
  }
}
