package io.rowferry.api.security;

import io.rowferry.api.problem.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Trades a password for a token. */
@RestController
final class SignInController {
  record Credentials(@Nullable String username, @Nullable String password) {
    @Override
    public String toString() {
      return "Credentials of " + username;
    }
  }

  record Token(String token) {}

  private final Administrator administrator;
  private final Tokens tokens;

  SignInController(Administrator administrator, Tokens tokens) {
    this.administrator = administrator;
    this.tokens = tokens;
  }

  @PostMapping(path = "/auth/signin", consumes = MediaType.APPLICATION_JSON_VALUE)
  Token signIn(@RequestBody Credentials credentials) {
    String username = required(credentials.username(), "username");
    if (!administrator.accepts(username, required(credentials.password(), "password"))) {
      throw new Problem(HttpStatus.UNAUTHORIZED, "The username or the password is wrong.");
    }
    return new Token(tokens.issue(username, Instant.now()));
  }

  private static String required(@Nullable String value, String field) {
    if (value == null) {
      throw Problem.inField(field, field + " is missing; send a username and a password.");
    }
    return value;
  }
}
