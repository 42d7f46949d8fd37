package io.rowferry.connectors.file.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalProviderTest {
  @ParameterizedTest
  @CsvSource({
    "file:///path/data.csv, /path/data.csv",
    "file:/path/a%20b+c 100%.csv, /path/a b+c 100%.csv",
    "file://localhost/Zo%C3%AB/, /Zoë/",
    "file:out/data.csv, out/data.csv",
    "file:/C:/dir/data.csv, C:/dir/data.csv",
    "file:///C:/dir/data.csv, C:/dir/data.csv",
    "file://C:\\\\dir\\data.csv, C:/dir/data.csv"
  })
  void eachFormOfUrlNamesItsPath(String url, String path) {
    assertThat(LocalProvider.path(url)).isEqualTo(path);
  }

  @Test
  void twoSlashesAreNotGuessedAt() {
    assertThatThrownBy(() -> LocalProvider.path("file://tmp/data.csv"))
        .hasMessageContaining("three slashes");
  }
}
