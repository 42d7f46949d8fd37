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
  static final int SHORTEST = 8;

  /** BCrypt reads no further. */
  static final int LONGEST_BYTES = 72;

  private static final PasswordEncoder ENCODER = new BCryptPasswordEncoder();

  /**
 * Checked when the account does not exist, so that a wrong name takes as long as a wrong password.
 */
  static final String OF_NOBODY = of(UUID.randomUUID().toString());

  private PasswordHashes() {}

  static String ofNew(@Nullable String password, String field) {
    if (password == null || password.length() < SHORTEST || isTooLong(password)) {
      throw new InvalidJobException(
          field,
          "must have at least " + SHORTEST + " characters and at most " + LONGEST_BYTES + " bytes");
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
    return password.getBytes(UTF_8).length > LONGEST_BYTES;
  }
}
