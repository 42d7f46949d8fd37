package io.rowferry.workflows.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.workflows.run.StepFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The key that the API and the workers share. Nothing is read until it is first needed. */
final class SharedKey {
  static final String VARIABLE = "ROWFERRY_SECRET_KEY";

  private static final String FILE = "secret.key";
  private static final int MIN_LENGTH = 32;

  private final Map<String, String> environment;
  private @Nullable String text;

  SharedKey(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Derives 64 bytes for one purpose. They reveal nothing about those for another. */
  byte[] derive(String purpose) {
    try {
      Mac mac = Mac.getInstance("HmacSHA512");
      mac.init(new SecretKeySpec(text().getBytes(UTF_8), "HmacSHA512"));
      return mac.doFinal(purpose.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JDK lacks HmacSHA512.", e);
    }
  }

  private synchronized String text() {
    if (text == null) {
      String configured = environment.getOrDefault(VARIABLE, "");
      String found = (configured.isBlank() ? fromFile() : configured).strip();
      if (found.length() < MIN_LENGTH) {
        throw StepFailure.permanent(
            "The key in %s must have at least %d characters."
                .formatted(configured.isBlank() ? FILE : VARIABLE, MIN_LENGTH));
      }
      text = found;
    }
    return text;
  }

  private String fromFile() {
    DataDirectory directory = DataDirectory.of(environment);
    Path file = directory.path().resolve(FILE);
    try {
      if (!Files.exists(file)) {
        byte[] random = new byte[64];
        new SecureRandom().nextBytes(random);
        directory.createOnce(FILE, Base64.getEncoder().encodeToString(random) + "\n");
      }
      return Files.readString(file);
    } catch (IOException e) {
      throw StepFailure.permanent(
          "Cannot read or create the key file %s. Set %s, or point ROWFERRY_DATA_DIR at a writable folder."
              .formatted(file, VARIABLE));
    }
  }
}
