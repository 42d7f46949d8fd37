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
 * Uploads one object, which becomes visible only at {@link #finish}. One part is sent while the
 * next is filled, so two parts are in memory.
 *
 * <p>Some servers need all parts but the last to be of equal size. The size therefore changes only
 * if a stream of unknown length could otherwise run out of parts.
 */
final class Upload extends OutputStream {
  /**
   * The most that one request asks the server to copy. Some servers send nothing until the copy is
   * done.
   */
  static final long MAX_COPY_BYTES = 512 << 20;

  private static final int MIN_PART_BYTES = 5 << 20;
  private static final int MAX_PARTS = 10_000;

  /** The part size doubles after this many parts, which allows objects of 790 GB. */
  private static final int PARTS_PER_SIZE = 1500;

  private static final int MAX_CONCURRENT_COPIES = 4;
  private static final int MAX_JOINING_PART_BYTES = 16 << 20;

  private final Bucket bucket;
  private final String key;
  private final boolean placeholder;
  private final Map<String, String> metadata;
  private final ConcurrentRequests requests;
  private final Map<Integer, String> partETags = new ConcurrentSkipListMap<>();
  private byte[] filling = new byte[0];
  private byte[] sending = new byte[0];
  private int filled;
  private int parts;

  /** The size of each part, or 0 if it grows with the upload. */
  private int partBytes;

  private @Nullable String id;

  /**
   * With {@code placeholder}, an empty object is stored under the key during a multipart upload.
   */
  Upload(Bucket bucket, String key, boolean placeholder) {
    this(bucket, key, placeholder, Map.of());
  }

  Upload(Bucket bucket, String key, boolean placeholder, Map<String, String> metadata) {
    this.metadata = metadata;
    this.bucket = bucket;
    this.key = key;
    this.placeholder = placeholder;
    requests = new ConcurrentRequests(bucket);
    partBytes = bucket.settings().partBytes();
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

  /**
   * Fills an empty upload with the bytes of these objects. The server copies them, except for a
   * part that spans two objects.
   */
  void copy(List<StoredFile> sources) throws IOException {
    long total = sources.stream().mapToLong(StoredFile::size).sum();
    // A part that spans two objects passes through this process, so such parts are kept small.
    long preferred =
        sources.size() == 1
            ? Math.min(total, MAX_COPY_BYTES / 2)
            : Math.min(total / (16L * sources.size()), MAX_JOINING_PART_BYTES);
    partBytes =
        Math.toIntExact(
            Math.max(
                total / MAX_PARTS + 1,
                partBytes > 0 ? partBytes : Math.max(MIN_PART_BYTES, preferred)));
    for (int i = 0; i < sources.size(); i++) {
      copy(sources.get(i), i == sources.size() - 1);
    }
  }

  private void copy(StoredFile source, boolean last) throws IOException {
    long at = filled == 0 ? 0 : Math.min(source.size(), partSize() - filled);
    downloadAndWrite(source, 0, at);
    while (source.size() - at >= (last ? MIN_PART_BYTES : partSize())) {
      long end = Math.min(source.size(), at + partSize());
      int number = nextPart();
      UploadPartCopyRequest request =
          UploadPartCopyRequest.builder()
              .sourceBucket(bucket.name())
              .sourceKey(source.path())
              .copySourceIfMatch(source.version())
              .copySourceRange("bytes=" + at + "-" + (end - 1))
              .destinationBucket(bucket.name())
              .destinationKey(key)
              .uploadId(id)
              .partNumber(number)
              .build();
      requests.start(
          MAX_CONCURRENT_COPIES,
          () ->
              partETags.put(
                  number,
                  bucket
                      .call(source.path(), s3 -> s3.uploadPartCopy(request))
                      .copyPartResult()
                      .eTag()));
      at = end;
    }
    downloadAndWrite(source, at, source.size());
  }

  /** Forces a multipart upload, however small the object is. Nothing may be written afterwards. */
  void forceMultipart() throws IOException {
    if (id == null) {
      sendPart();
    }
  }

  /** Leaves only the last request of a multipart upload for {@link #finish}. */
  void sendAllParts() throws IOException {
    if (filled > 0) {
      sendPart();
    }
    requests.awaitAllBut(0);
  }

  /** Whether an object of this size needs a multipart upload. */
  static boolean needsMultipart(long size) {
    return size >= MIN_PART_BYTES;
  }

  /** Creates the object. Returns false, and creates nothing, if the condition does not hold. */
  boolean finish(WriteCondition condition) throws IOException {
    if (id == null) {
      return put(bucket, key, filling, filled, condition, metadata);
    }
    sendAllParts();
    List<CompletedPart> all =
        partETags.entrySet().stream()
            .map(
                part ->
                    CompletedPart.builder().partNumber(part.getKey()).eTag(part.getValue()).build())
            .toList();
    boolean created =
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
    if (!created) {
      abort();
    }
    id = null;
    return created;
  }

  /** Aborts the multipart upload, unless it has finished. */
  void abort() throws IOException {
    requests.close();
    if (id != null) {
      abort(bucket, key, id);
    }
  }

  static void put(Bucket bucket, String key, byte[] bytes, int length) throws IOException {
    put(bucket, key, bytes, length, WriteCondition.NONE, Map.of());
  }

  /** Uploads an object in one request. Returns false if the condition does not hold. */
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

  private void downloadAndWrite(StoredFile source, long start, long end) throws IOException {
    try (InputStream in = new Download(bucket, source.path(), source.version(), start, end)) {
      in.transferTo(this);
    }
  }

  private void sendPart() throws IOException {
    byte[] bytes = filling;
    int length = filled;
    int number = nextPart();
    UploadPartRequest.Builder request =
        UploadPartRequest.builder().bucket(bucket.name()).key(key).uploadId(id).partNumber(number);
    // Wait for the previous part first, so that its buffer can be reused.
    requests.start(
        1,
        () -> {
          UploadBody body = UploadBody.of(bytes, length);
          UploadPartRequest withChecksum = request.contentMD5(body.md5()).build();
          return partETags.put(
              number, bucket.call(key, s3 -> s3.uploadPart(withChecksum, body.content())).eTag());
        });
    filling = sending;
    sending = bytes;
    filled = 0;
  }

  private int nextPart() throws IOException {
    if (id == null) {
      if (placeholder) {
        put(bucket, key, new byte[0], 0);
      }
      id =
          bucket
              .call(
                  key,
                  s3 ->
                      s3.createMultipartUpload(
                          start ->
                              start
                                  .bucket(bucket.name())
                                  .key(key)
                                  .contentType(UploadBody.CONTENT_TYPE)
                                  .metadata(metadata)))
              .uploadId();
    }
    if (parts == MAX_PARTS) {
      throw StoreException.permanent(
          "The object would have more than S3's 10,000 parts. Raise the parameter partSize, or"
              + " copy fewer rows into one object.");
    }
    return ++parts;
  }

  private int partSize() {
    return partBytes > 0 ? partBytes : MIN_PART_BYTES << (parts / PARTS_PER_SIZE);
  }
}
