package io.rowferry.connectors.file.s3;

import java.nio.file.NoSuchFileException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;

/** The If-Match and If-None-Match headers of a conditional write. */
record WriteCondition(@Nullable String ifMatch, @Nullable String ifNoneMatch) {
  static final WriteCondition NONE = new WriteCondition(null, null);
  static final WriteCondition ABSENT = new WriteCondition(null, "*");

  static WriteCondition hasVersion(String eTag) {
    return new WriteCondition(eTag, null);
  }

  /**
   * Sends a request that already carries these headers. Returns false if the condition did not
   * hold.
   */
  boolean write(Bucket bucket, String key, Function<S3Client, Object> request)
      throws NoSuchFileException {
    if (equals(NONE)) {
      bucket.call(key, request);
      return true;
    }
    try {
      return bucket.callUnless("PreconditionFailed", key, request).isPresent();
    } catch (NoSuchFileException deleted) {
      return false;
    }
  }
}
