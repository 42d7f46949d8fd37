package io.rowferry.connectors.file.s3;

import java.io.ByteArrayInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import software.amazon.awssdk.core.sync.RequestBody;

/** A request body and its MD5. The body is the start of an array, which is not copied. */
record UploadBody(RequestBody content, String md5) {
  static final String CONTENT_TYPE = "application/octet-stream";

  /** Whether uploading this body in a single request gives the object this unquoted ETag. */
  boolean hasETag(String eTag) {
    return eTag.equalsIgnoreCase(HexFormat.of().formatHex(Base64.getDecoder().decode(md5)));
  }

  static UploadBody of(byte[] bytes, int length) {
    try {
      MessageDigest digest = MessageDigest.getInstance("MD5");
      digest.update(bytes, 0, length);
      return new UploadBody(
          RequestBody.fromContentProvider(
              () -> new ByteArrayInputStream(bytes, 0, length), length, CONTENT_TYPE),
          Base64.getEncoder().encodeToString(digest.digest()));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
