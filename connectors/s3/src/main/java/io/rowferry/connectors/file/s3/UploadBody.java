package io.rowferry.connectors.file.s3;

import java.io.ByteArrayInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import software.amazon.awssdk.core.sync.RequestBody;

/** The first bytes of an array, as a request sends them: uncopied, and with their MD5. */
record UploadBody(RequestBody content, String md5) {
  static UploadBody of(byte[] bytes, int length) {
    try {
      MessageDigest digest = MessageDigest.getInstance("MD5");
      digest.update(bytes, 0, length);
      return new UploadBody(
          RequestBody.fromContentProvider(
              () -> new ByteArrayInputStream(bytes, 0, length), length, "application/octet-stream"),
          Base64.getEncoder().encodeToString(digest.digest()));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
