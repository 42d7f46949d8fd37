package io.rowferry.api.security;

import io.rowferry.workflows.secret.Secrets;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.security.oauth2.jose.jws.MacAlgorithm;
import org.springframework.security.oauth2.jwt.JwsHeader;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.stereotype.Component;

/** HS512 tokens of one hour, under a key derived from the one that the roles share. */
@Component
public final class Tokens {
  /** A browser's WebSocket can set no header, so it offers this subprotocol and then its token. */
  public static final String SUBPROTOCOL = "bearer";

  private static final Duration LIFE = Duration.ofHours(1);
  private static final String STAMP = "stamp";

  private final JwtEncoder encoder;
  private final NimbusJwtDecoder decoder;
  private final Accounts accounts;

  Tokens(Secrets secrets, Accounts accounts) {
    SecretKey key = new SecretKeySpec(secrets.keyFor("tokens"), "HmacSHA512");
    encoder = NimbusJwtEncoder.withSecretKey(key).algorithm(MacAlgorithm.HS512).build();
    decoder = NimbusJwtDecoder.withSecretKey(key).macAlgorithm(MacAlgorithm.HS512).build();
    decoder.setJwtValidator(new JwtTimestampValidator(Duration.ZERO));
    this.accounts = accounts;
  }

  String issue(Account account, Instant now) {
    JwtClaimsSet claims =
        JwtClaimsSet.builder()
            .subject(account.name())
            .claim(STAMP, account.stamp())
            .issuedAt(now)
            .expiresAt(now.plus(LIFE))
            .build();
    return encoder
        .encode(JwtEncoderParameters.from(JwsHeader.with(MacAlgorithm.HS512).build(), claims))
        .getTokenValue();
  }

  /** The role is the store's, so that a removal or a demotion holds from the next request. */
  public Optional<Caller> holder(String token) {
    try {
      Jwt claims = decoder.decode(token);
      return Optional.ofNullable(claims.getSubject())
          .flatMap(accounts::find)
          .filter(account -> account.stamp().equals(claims.getClaimAsString(STAMP)))
          .map(account -> new Caller(account.name(), account.role()));
    } catch (JwtException e) {
      return Optional.empty();
    }
  }
}
