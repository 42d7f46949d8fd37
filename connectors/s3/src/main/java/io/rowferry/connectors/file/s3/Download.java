package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.StoreException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Streams a byte range of an object. S3 drops the connection if the reader pauses, which happens
 * when the sink is slow. The stream then requests the remaining bytes from the same version of the
 * object.
 */
final class Download extends InputStream {
  private static final int ATTEMPTS = 3;

  private final Bucket bucket;
  private final String key;
  private long position;
  private long end;
  private @Nullable String version;
  private @Nullable ResponseInputStream<GetObjectResponse> body;

  /** If {@code version} is null, reads the object's current version. */
  Download(Bucket bucket, String key, @Nullable String version, long start, long end)
      throws IOException {
    this.bucket = bucket;
    this.key = key;
    this.version = version;
    this.end = end;
    position = start;
    if (start < end) {
      request();
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    int failures = 0;
    while (position < end) {
      InputStream in = body;
      if (in == null) {
        request();
        continue;
      }
      try {
        int count = in.read(into, offset, (int) Math.min(length, end - position));
        if (count < 0) {
          throw new EOFException("The connection ended early.");
        }
        position += count;
        return count;
      } catch (IOException e) {
        abortRequest();
        if (++failures == ATTEMPTS) {
          throw S3Errors.classifyConnectionFailure(e, bucket.settings());
        }
      }
    }
    return -1;
  }

  /** A gzip reader takes 0 to mean that no further member follows, so return 0 only at the end. */
  @Override
  public int available() {
    return (int) Math.min(1, Math.max(0, end - position));
  }

  @Override
  public void close() throws IOException {
    if (body != null && position == end) {
      body.close();
      body = null;
    }
    abortRequest();
    end = position;
  }

  private void abortRequest() {
    if (body != null) {
      body.abort();
      body = null;
    }
  }

  private void request() throws IOException {
    GetObjectRequest request =
        GetObjectRequest.builder()
            .bucket(bucket.name())
            .key(key)
            .range("bytes=" + position + "-" + (end == Long.MAX_VALUE ? "" : end - 1))
            .ifMatch(version)
            .build();
    body = bucket.callUnless("InvalidRange", key, s3 -> s3.getObject(request)).orElse(null);
    if (body == null) {
      end = position;
      return;
    }
    GetObjectResponse response = body.response();
    if (position > 0 && response.contentRange() == null) {
      abortRequest();
      throw StoreException.permanent(
          "The S3 server ignores the Range header, which Rowferry needs to read part of an object.");
    }
    version = response.eTag();
    end = Math.min(end, position + response.contentLength());
  }
}
