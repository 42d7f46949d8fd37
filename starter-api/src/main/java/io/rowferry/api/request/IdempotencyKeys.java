package io.rowferry.api.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.rowferry.api.problem.Problem;
import io.rowferry.api.store.MetadataStore;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.secret.Secrets;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * Remembers what each {@code Idempotency-Key} was first used for. Keys are per user, and last a
 * day.
 */
@Component
public final class IdempotencyKeys {
  public static final String HEADER = "Idempotency-Key";
  public static final Duration LIFETIME = Duration.ofHours(24);

  private final MetadataStore store;
  private final HashFunction digest;

  IdempotencyKeys(MetadataStore store, Secrets secrets) {
    this.store = store;
    // Use a keyed hash, because a request may hold a password.
    digest = Hashing.hmacSha256(secrets.keyFor("submissions"));
  }

  /**
   * Returns the id stored for the key if this request was made before, and otherwise {@code
   * offered}.
   */
  public String claim(String user, @Nullable String key, String request, String offered) {
    if (key == null) {
      return offered;
    }
    if (!key.matches("[ -~]{1,255}")) {
      throw new InvalidJobException(HEADER, "must be 1 to 255 printable ASCII characters");
    }
    String fingerprint = digest.hashString(request, UTF_8).toString();
    long now = System.currentTimeMillis();
    return store.write(
        () -> {
          store.update("DELETE FROM submissions WHERE made_at < ?", now - LIFETIME.toMillis());
          store.update(
              "INSERT INTO submissions VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              user,
              key,
              fingerprint,
              offered,
              now);
          return store
              .texts(
                  "SELECT id FROM submissions WHERE username = ? AND idempotency_key = ? AND fingerprint = ?",
                  user,
                  key,
                  fingerprint)
              .stream()
              .findFirst()
              .orElseThrow(
                  () ->
                      Problem.inField(
                          HttpStatus.UNPROCESSABLE_CONTENT,
                          HEADER,
                          "This " + HEADER + " was used for another request. Send a new one."));
        });
  }
}
