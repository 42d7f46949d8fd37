package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartCopyRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/**
 * An object in the making, which appears whole at {@link #finish}. One part is sent while the next
 * is filled, so two are in memory.
 */
final class Upload extends OutputStream {
  /** What the server is asked to copy at once, since some say nothing until they are done. */
  static final long LARGEST_COPY = 512 << 20;

  private static final int SMALLEST_PART = 5 << 20;
  private static final int MOST_PARTS = 10_000;

  /** So many parts are of one size, and the next of twice that: 790 GB in all. */
  private static final int PARTS_OF_A_SIZE = 1500;

  private static final int COPIES_AT_ONCE = 4;

  private final Bucket bucket;
  private final String key;
  private final boolean marked;
  private final ConcurrentRequests requests;
  private final Map<Integer, String> sent = new ConcurrentSkipListMap<>();
  private byte[] filling = new byte[0];
  private byte[] sending = new byte[0];
  private int filled;
  private int parts;
  private @Nullable String id;

  /** With {@code marked}, an empty object stands under the key while parts go up. */
  Upload(Bucket bucket, String key, boolean marked) {
    this.bucket = bucket;
    this.key = key;
    this.marked = marked;
    requests = new ConcurrentRequests(bucket);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, partSize() - filled);
      if (filled + count > filling.length) {
        filling = Arrays.copyOf(filling, Math.min(partSize(), 4 * (filled + count)));
      }
      System.arraycopy(bytes, offset + done, filling, filled, count);
      filled += count;
      done += count;
      if (filled == partSize()) {
        sendPart();
      }
    }
  }

  /** Adds another object's bytes. The server copies them, but for ends too short to be a part. */
  void copy(StoredFile piece) throws IOException {
    long at = filled == 0 ? 0 : Math.min(piece.size(), partSize() - filled);
    pass(piece, 0, at);
    while (piece.size() - at >= partSize()) {
      long end = piece.size() - at < LARGEST_COPY ? piece.size() : at + LARGEST_COPY / 2;
      int number = nextPart();
      UploadPartCopyRequest request =
          UploadPartCopyRequest.builder()
              .sourceBucket(bucket.name())
              .sourceKey(piece.path())
              .copySourceIfMatch(piece.version())
              .copySourceRange("bytes=" + at + "-" + (end - 1))
              .destinationBucket(bucket.name())
              .destinationKey(key)
              .uploadId(id)
              .partNumber(number)
              .build();
      requests.start(
          COPIES_AT_ONCE,
          () ->
              sent.put(
                  number,
                  bucket
                      .call(piece.path(), s3 -> s3.uploadPartCopy(request))
                      .copyPartResult()
                      .eTag()));
      at = end;
    }
    pass(piece, at, piece.size());
  }

  /** Sends what has been written as a part, however little it is. No more may be written. */
  void endInParts() throws IOException {
    sendPart();
  }

  /** Whether an object of this size goes up in parts. */
  static boolean needsParts(long size) {
    return size >= SMALLEST_PART;
  }

  /** False if the server found that the condition does not hold, and made no object. */
  boolean finish(WriteCondition condition) throws IOException {
    if (id == null) {
      return put(bucket, key, filling, filled, condition, Map.of());
    }
    if (filled > 0) {
      sendPart();
    }
    requests.awaitAllBut(0);
    List<CompletedPart> all =
        sent.entrySet().stream()
            .map(
                part ->
                    CompletedPart.builder().partNumber(part.getKey()).eTag(part.getValue()).build())
            .toList();
    boolean made =
        condition.write(
            bucket,
            key,
            s3 ->
                s3.completeMultipartUpload(
                    request ->
                        request
                            .bucket(bucket.name())
                            .key(key)
                            .uploadId(id)
                            .ifMatch(condition.ifMatch())
                            .ifNoneMatch(condition.ifNoneMatch())
                            .multipartUpload(upload -> upload.parts(all))));
    if (!made) {
      abandon();
    }
    id = null;
    return made;
  }

  /** Gives up the parts, unless the object is finished. */
  void abandon() throws IOException {
    requests.close();
    if (id != null) {
      abort(bucket, key, id);
    }
  }

  static void put(Bucket bucket, String key, byte[] bytes, int length) throws IOException {
    put(bucket, key, bytes, length, WriteCondition.NONE, Map.of());
  }

  /** As {@link #finish}, in one request. */
  static boolean put(
      Bucket bucket,
      String key,
      byte[] bytes,
      int length,
      WriteCondition condition,
      Map<String, String> metadata)
      throws IOException {
    UploadBody body = UploadBody.of(bytes, length);
    return condition.write(
        bucket,
        key,
        s3 ->
            s3.putObject(
                request ->
                    request
                        .bucket(bucket.name())
                        .key(key)
                        .ifMatch(condition.ifMatch())
                        .ifNoneMatch(condition.ifNoneMatch())
                        .metadata(metadata)
                        .contentMD5(body.md5()),
                body.content()));
  }

  static void abort(Bucket bucket, String key, String id) throws IOException {
    bucket.callUnless(
        "NoSuchUpload",
        key,
        s3 -> s3.abortMultipartUpload(abort -> abort.bucket(bucket.name()).key(key).uploadId(id)));
  }

  private void pass(StoredFile piece, long start, long end) throws IOException {
    try (InputStream in = new Download(bucket, piece.path(), piece.version(), start, end)) {
      in.transferTo(this);
    }
  }

  private void sendPart() throws IOException {
    byte[] bytes = filling;
    int length = filled;
    int number = nextPart();
    UploadPartRequest.Builder request =
        UploadPartRequest.builder().bucket(bucket.name()).key(key).uploadId(id).partNumber(number);
    // Alone, so that the other array is free again.
    requests.start(
        1,
        () -> {
          UploadBody body = UploadBody.of(bytes, length);
          UploadPartRequest whole = request.contentMD5(body.md5()).build();
          return sent.put(
              number, bucket.call(key, s3 -> s3.uploadPart(whole, body.content())).eTag());
        });
    filling = sending;
    sending = bytes;
    filled = 0;
  }

  private int nextPart() throws IOException {
    if (id == null) {
      if (marked) {
        put(bucket, key, new byte[0], 0);
      }
      id =
          bucket
              .call(
                  key,
                  s3 -> s3.createMultipartUpload(start -> start.bucket(bucket.name()).key(key)))
              .uploadId();
    }
    if (parts == MOST_PARTS) {
      throw StoreException.permanent(
          "The object would have more than S3's 10,000 parts. Raise --chunk-rows, or copy fewer"
              + " rows into one object.");
    }
    return ++parts;
  }

  private int partSize() {
    return SMALLEST_PART << (parts / PARTS_OF_A_SIZE);
  }
}
