package io.rowferry.connectors.file.s3;

import java.nio.file.NoSuchFileException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;

/** The headers that say what must be under a key for a write to happen. */
record Condition(@Nullable String ifMatch, @Nullable String ifNoneMatch) {
  static final Condition NONE = new Condition(null, null);
  static final Condition ABSENT = new Condition(null, "*");

  static Condition hasVersion(String eTag) {
    return new Condition(eTag, null);
  }

  /** Sends a request that has these headers. False if the condition did not hold. */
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
