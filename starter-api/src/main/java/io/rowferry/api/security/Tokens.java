package io.rowferry.api.security;

import io.rowferry.workflows.secret.Secrets;
import java.time.Duration;
import java.time.Instant;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.security.oauth2.jose.jws.MacAlgorithm;
import org.springframework.security.oauth2.jwt.JwsHeader;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtEncoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusJwtEncoder;
import org.springframework.stereotype.Component;

/** HS512 tokens of one hour, under a key derived from the one that the roles share. */
@Component
final class Tokens {
  private static final Duration LIFE = Duration.ofHours(1);

  private final SecretKey key;
  private final JwtEncoder encoder;

  Tokens(Secrets secrets) {
    key = new SecretKeySpec(secrets.keyFor("tokens"), "HmacSHA512");
    encoder = NimbusJwtEncoder.withSecretKey(key).algorithm(MacAlgorithm.HS512).build();
  }

  String issue(String username, Instant now) {
    JwtClaimsSet claims =
        JwtClaimsSet.builder().subject(username).issuedAt(now).expiresAt(now.plus(LIFE)).build();
    return encoder
        .encode(JwtEncoderParameters.from(JwsHeader.with(MacAlgorithm.HS512).build(), claims))
        .getTokenValue();
  }

  JwtDecoder decoder() {
    NimbusJwtDecoder decoder =
        NimbusJwtDecoder.withSecretKey(key).macAlgorithm(MacAlgorithm.HS512).build();
    decoder.setJwtValidator(new JwtTimestampValidator(Duration.ZERO));
    return decoder;
  }
}
