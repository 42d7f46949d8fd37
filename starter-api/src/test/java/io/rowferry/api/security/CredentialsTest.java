package io.rowferry.api.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.workflows.secret.Secrets;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtException;

class CredentialsTest {
  private final Tokens tokens = tokensUnder("k");

  @Test
  void aTokenIsHs512AndLastsOneHour() {
    Jwt token =
        tokens.decoder().decode(tokens.issue("admin", Instant.now().minus(Duration.ofMinutes(59))));
    String expired = tokens.issue("admin", Instant.now().minus(Duration.ofSeconds(3602)));

    assertThat(token.getHeaders()).containsEntry("alg", "HS512");
    assertThat(token.getSubject()).isEqualTo("admin");
    assertThatThrownBy(() -> tokens.decoder().decode(expired)).isInstanceOf(JwtException.class);
  }

  @Test
  void aTokenOfAnotherInstallationIsRefused() {
    String foreign = tokensUnder("z").issue("admin", Instant.now());

    assertThatThrownBy(() -> tokens.decoder().decode(foreign)).isInstanceOf(JwtException.class);
  }

  @Test
  void aGeneratedPasswordIsPrintedOnceAndKeptOnlyAsAHash(@TempDir Path folder) throws IOException {
    Map<String, String> environment = Map.of("ROWFERRY_DATA_DIR", folder.toString());
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream console = new PrintStream(printed, true, UTF_8);

    new Administrator(environment, console);
    Administrator restarted = new Administrator(environment, console);

    assertThat(printed.toString(UTF_8)).hasLineCount(1);
    String password = printed.toString(UTF_8).split(" ", -1)[5];
    assertThat(restarted.accepts("admin", password)).isTrue();
    assertThat(restarted.accepts("other", password)).isFalse();
    assertThat(restarted.accepts("admin", "")).isFalse();
    assertThat(restarted.accepts("admin", password.repeat(4))).isFalse();
    assertThat(folder.resolve("admin.bcrypt")).content().startsWith("$2").doesNotContain(password);
  }

  private static Tokens tokensUnder(String letter) {
    return new Tokens(new Secrets(Map.of("ROWFERRY_SECRET_KEY", letter.repeat(32))));
  }
}
