package io.rowferry.connectors.postgres.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.StoreAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.util.HostSpec;

/** Finding pg_dump, and giving it the connection's settings. */
class PgDumpSetupTest {
  @Test
  void aProgramThatIsTooOldOrMissingIsRefused(@TempDir Path folder) throws IOException {
    Path program =
        Files.writeString(
            folder.resolve("pg_dump"), "#!/bin/sh\necho 'pg_dump (PostgreSQL) 15.4'\n");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    PgDumpLocator chosen = new PgDumpLocator(Map.of("ROWFERRY_PG_DUMP", program.toString()));

    assertThat(chosen.find(14)).isEqualTo(program);
    assertThat(new PgDumpLocator(Map.of("PATH", folder.toString())).find(15)).isEqualTo(program);
    assertThatThrownBy(() -> chosen.find(16))
        .hasMessageContainingAll("pg_dump 16 or later", "has version 15");
    assertThatThrownBy(
            () -> new PgDumpLocator(Map.of("ROWFERRY_PG_DUMP", folder + "/none")).find(16))
        .hasMessageContaining("is not a working pg_dump");
  }

  @Test
  void tlsIsAsStrictAsTheDriversAndNoPasswordIsOnTheCommandLine() {
    LibpqSettings settings =
        LibpqSettings.of(
            new StoreAddress(
                "jdbc:postgresql://a,b/shop?ssl=true&sslpassword=secret1",
                "me",
                "secret2",
                Map.of("sslrootcert", "/ca.pem")),
            new HostSpec("b", 5432));

    assertThat(settings.connectionString())
        .contains(
            "host='b'",
            "dbname='shop'",
            "user='me'",
            "sslmode='verify-full'",
            "sslrootcert='/ca.pem'")
        .doesNotContain("secret");
    assertThat(settings.keyPassword()).isEqualTo("secret1");
    assertThat(settings.password()).isEqualTo("secret2");
  }
}
