package io.rowferry.api.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.secret.DataDirectory;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;

/** The account {@code admin}. Only a BCrypt hash of its password is kept. */
final class Administrator {
  static final String NAME = "admin";

  private static final String VARIABLE = "ROWFERRY_ADMIN_PASSWORD";
  private static final String FILE = "admin.bcrypt";

  /** BCrypt reads no further. */
  private static final int LONGEST_PASSWORD_BYTES = 72;

  private final PasswordEncoder encoder = new BCryptPasswordEncoder();
  private final String hash;

  Administrator(Map<String, String> environment, PrintStream console) throws IOException {
    String configured = environment.getOrDefault(VARIABLE, "");
    if (isTooLong(configured)) {
      throw new StepFailure(
          StepFailure.Kind.PERMANENT,
          VARIABLE + " must have at most " + LONGEST_PASSWORD_BYTES + " bytes.");
    }
    hash =
        configured.isEmpty()
            ? storedHash(DataDirectory.of(environment), console)
            : hashOf(configured);
  }

  boolean accepts(String username, String password) {
    // The hash comes first, so that a wrong name takes as long as a wrong password.
    return !isTooLong(password) && encoder.matches(password, hash) && username.equals(NAME);
  }

  private String storedHash(DataDirectory directory, PrintStream console) throws IOException {
    Path file = directory.path().resolve(FILE);
    if (!Files.exists(file)) {
      byte[] random = new byte[12];
      new SecureRandom().nextBytes(random);
      String password = HexFormat.of().formatHex(random);
      if (directory.createOnce(FILE, hashOf(password))) {
        // Not through the logger, whose lines may be shipped elsewhere.
        console.printf(
            "The password of %s is %s (shown only once; delete %s to get a new one).%n",
            NAME, password, file);
      }
    }
    return Files.readString(file).strip();
  }

  private String hashOf(String password) {
    return requireNonNull(encoder.encode(password));
  }

  private static boolean isTooLong(String password) {
    return password.getBytes(UTF_8).length > LONGEST_PASSWORD_BYTES;
  }
}
