package io.rowferry.api.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowferry.workflows.job.InvalidJobException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;

/** BCrypt, and the rules for a new password. */
final class PasswordHashes {
  static final int MIN_LENGTH = 8;

  /** BCrypt reads no further. */
  static final int MAX_BYTES = 72;

  private static final PasswordEncoder ENCODER = new BCryptPasswordEncoder();

  /**
   * Checked when the account does not exist, so that a wrong name takes as long as a wrong
   * password.
   */
  static final String DUMMY_HASH = of(UUID.randomUUID().toString());

  private PasswordHashes() {}

  static String ofNew(@Nullable String password, String field) {
    if (password == null || password.length() < MIN_LENGTH || isTooLong(password)) {
      throw new InvalidJobException(
          field,
          "must have at least " + MIN_LENGTH + " characters and at most " + MAX_BYTES + " bytes");
    }
    return of(password);
  }

  static String of(String password) {
    return requireNonNull(ENCODER.encode(password));
  }

  static boolean matches(String password, String hash) {
    return !isTooLong(password) && ENCODER.matches(password, hash);
  }

  static boolean isTooLong(String password) {
    return password.getBytes(UTF_8).length > MAX_BYTES;
  }
}
