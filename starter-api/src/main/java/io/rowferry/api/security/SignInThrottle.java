package io.rowferry.api.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.rowferry.api.problem.Problem;
import io.rowferry.api.store.MetadataStore;
import io.rowferry.workflows.secret.Secrets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/**
 * Limits password guessing, across API replicas. An attempt is counted before it is checked, so
 * parallel attempts gain nothing. Limits are per address, so a stranger cannot lock a user out.
 */
@Component
final class SignInThrottle {
  static final int MAX_FOR_USER = 10;
  private static final int MAX_FOR_ADDRESS = 50;
  private static final long WINDOW_MILLIS = Duration.ofMinutes(5).toMillis();

  private final MetadataStore store;
  private final HashFunction digest;

  SignInThrottle(MetadataStore store, Secrets secrets) {
    this.store = store;
    digest = Hashing.hmacSha256(secrets.keyFor("throttle"));
  }

  void attempt(String username, String address, Instant now) {
    long oldest = now.toEpochMilli() - WINDOW_MILLIS;
    String select = "SELECT made_at FROM sign_in_attempts WHERE made_at > ? AND address = ?";
    store.change(
        () -> {
          refuseFrom(MAX_FOR_ADDRESS, oldest, store.texts(select, oldest, address));
          refuseFrom(
              MAX_FOR_USER,
              oldest,
              store.texts(select + " AND username = ?", oldest, address, keyOf(username)));
          store.update("DELETE FROM sign_in_attempts WHERE made_at <= ?", oldest);
          store.update(
              "INSERT INTO sign_in_attempts VALUES (?, ?, ?)",
              keyOf(username),
              address,
              now.toEpochMilli());
        });
  }

  void succeeded(String username, String address) {
    store.update(
        "DELETE FROM sign_in_attempts WHERE address = ? AND username = ?",
        address,
        keyOf(username));
  }

  /** Hashes the name, because people type passwords into the wrong field. */
  private String keyOf(String username) {
    return digest.hashString(Account.nameOf(username), UTF_8).toString();
  }

  private static void refuseFrom(int limit, long oldest, List<String> times) {
    if (times.size() >= limit) {
      long seconds =
          (times.stream().mapToLong(Long::parseLong).min().orElseThrow() - oldest) / 1000 + 1;
      Problem problem =
          new Problem(
              HttpStatus.TOO_MANY_REQUESTS,
              "Too many attempts. Try again in " + seconds + " seconds.");
      problem.getHeaders().set(HttpHeaders.RETRY_AFTER, String.valueOf(seconds));
      throw problem;
    }
  }
}
