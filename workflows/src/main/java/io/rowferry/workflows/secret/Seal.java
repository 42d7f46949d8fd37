package io.rowferry.workflows.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.workflows.run.StepFailure;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts with AES-256-GCM. The result is the nonce and the ciphertext in URL-safe Base64. */
final class Seal {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private Seal() {}

  static String encrypt(SharedKey key, String secret) {
    byte[] nonce = new byte[NONCE_BYTES];
    new SecureRandom().nextBytes(nonce);
    return encrypt(key, secret, nonce);
  }

  /** The nonce is a keyed hash of the secret, so only equal secrets ever share one. */
  static String encryptDeterministically(SharedKey key, String secret) {
    return encrypt(key, secret, Arrays.copyOf(key.derive("nonce:" + secret), NONCE_BYTES));
  }

  private static String encrypt(SharedKey key, String secret, byte[] nonce) {
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, key, nonce).doFinal(secret.getBytes(UTF_8));
      byte[] whole =
          ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array();
      return Base64.getUrlEncoder().withoutPadding().encodeToString(whole);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JDK lacks AES-GCM.", e);
    }
  }

  static String decrypt(SharedKey key, String text) {
    try {
      byte[] whole = Base64.getUrlDecoder().decode(text);
      if (whole.length < NONCE_BYTES + TAG_BITS / Byte.SIZE) {
        throw cannotDecrypt();
      }
      Cipher cipher = cipher(Cipher.DECRYPT_MODE, key, Arrays.copyOf(whole, NONCE_BYTES));
      return new String(cipher.doFinal(whole, NONCE_BYTES, whole.length - NONCE_BYTES), UTF_8);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw cannotDecrypt();
    }
  }

  private static StepFailure cannotDecrypt() {
    return StepFailure.permanent(
        "A sealed value in the job is damaged or was sealed under another key. Give the API and every worker the same "
            + SharedKey.VARIABLE
            + ".");
  }

  private static Cipher cipher(int mode, SharedKey key, byte[] nonce)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(key.derive("sealed:v1"), 0, 32, "AES"),
        new GCMParameterSpec(TAG_BITS, nonce));
    return cipher;
  }
}
