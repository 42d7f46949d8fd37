package io.rowferry.connectors.file.s3;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.Storage;
import io.rowferry.connectors.file.StorageErrors;
import io.rowferry.connectors.file.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.model.DeleteObjectResponse;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Presents a bucket's objects as files.
 *
 * <p>A killed process can leave an unfinished multipart upload. Its parts appear in no object
 * listing, and some servers cannot list uploads by prefix. To make cleanup possible, an empty
 * placeholder object is stored under the key during the upload, and deleting an object also aborts
 * the uploads to its key.
 */
final class S3Storage implements Storage {
  private static final String WRITER = "rowferry-writer";

  private final Bucket bucket;
  private volatile boolean enforcesConditions;

  S3Storage(Bucket bucket) {
    this.bucket = bucket;
  }

  @Override
  public String identity() {
    return bucket.settings().toString();
  }

  @Override
  public boolean onOneHost() {
    return false;
  }

  /** Reads the first byte instead of sending HEAD, because a failed HEAD carries no error code. */
  @Override
  public Optional<StoredFile> find(String path) throws IOException {
    if (path.isEmpty()) {
      return Optional.empty();
    }
    try {
      Optional<GetObjectResponse> first =
          bucket
              .callUnless(
                  "InvalidRange",
                  path,
                  s3 ->
                      s3.getObjectAsBytes(
                          get -> get.bucket(bucket.name()).key(path).range("bytes=0-0")))
              .map(ResponseBytes::response)
              .filter(response -> response.contentRange() != null);
      if (first.isPresent()) {
        String range = first.get().contentRange();
        long size = Long.parseLong(range.substring(range.indexOf('/') + 1));
        return Optional.of(new StoredFile(this, path, size, first.get().eTag()));
      }
      HeadObjectResponse empty = head(path);
      return Optional.of(new StoredFile(this, path, empty.contentLength(), empty.eTag()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<StoredFile> list(String folder, boolean recursive) throws IOException {
    ListObjectsV2Request request =
        ListObjectsV2Request.builder()
            .bucket(bucket.name())
            .prefix(S3Settings.join(folder, ""))
            .delimiter(recursive ? null : "/")
            .encodingType(EncodingType.URL)
            .build();
    return bucket.call(
        folder,
        s3 -> {
          List<StoredFile> files = new ArrayList<>();
          for (S3Object object : s3.listObjectsV2Paginator(request).contents()) {
            // S3 consoles create such objects to show an empty folder.
            if (!object.key().endsWith("/")) {
              files.add(new StoredFile(this, object.key(), object.size(), object.eTag()));
            }
          }
          return files;
        });
  }

  @Override
  public boolean isFolder(String path) throws IOException {
    String prefix = S3Settings.join(path, "");
    return !bucket
        .call(
            path,
            s3 -> s3.listObjectsV2(list -> list.bucket(bucket.name()).prefix(prefix).maxKeys(1)))
        .contents()
        .isEmpty();
  }

  @Override
  public InputStream read(String path, long start, long end) throws IOException {
    return new Download(bucket, path, null, start, end);
  }

  @Override
  public SeekableByteChannel open(String path) throws IOException {
    return new ObjectChannel(bucket, existing(path));
  }

  @Override
  public void write(String path, Content content) throws IOException {
    complete(new Upload(bucket, path, true), content::writeTo);
  }

  @Override
  public void concatenate(String path, List<StoredFile> sources) throws IOException {
    complete(new Upload(bucket, path, true), upload -> upload.copy(sources));
  }

  /** Only an unfinished multipart upload can be made to fail, and only if it can be listed. */
  @Override
  public boolean prefersConcatenatingOver(String path, long size) throws IOException {
    return Upload.needsMultipart(size) && uploads(path).isPresent();
  }

  @Override
  public void concatenateOver(String path, List<StoredFile> sources, StorageErrors.Action lastCheck)
      throws IOException {
    abortUploads(path);
    complete(
        new Upload(bucket, path, false),
        upload -> {
          upload.copy(sources);
          upload.sendAllParts();
          lastCheck.run();
        });
  }

  @Override
  public void discardUnfinished(String path) throws IOException {
    abortUploads(path);
  }

  @Override
  public void move(String from, String to) throws IOException {
    StoredFile file = existing(from);
    abortUploads(to);
    if (file.size() < Upload.MAX_COPY_BYTES) {
      bucket.call(
          from,
          s3 ->
              s3.copyObject(
                  copy ->
                      copy.sourceBucket(bucket.name())
                          .sourceKey(from)
                          .destinationBucket(bucket.name())
                          .destinationKey(to)));
    } else {
      complete(new Upload(bucket, to, false), upload -> upload.copy(List.of(file)));
    }
    delete(from);
  }

  /** Avoids CopyObject, because MinIO and other servers ignore conditions on its destination. */
  @Override
  public boolean moveIfUnchanged(String from, String to, Optional<StoredFile> expected)
      throws IOException {
    StoredFile file = existing(from);
    checkConditions(from + "-probe", expected.isPresent(), Upload.needsMultipart(file.size()));
    abortUploads(to);
    WriteCondition unchanged =
        expected
            .map(found -> WriteCondition.hasVersion(found.version()))
            .orElse(WriteCondition.ABSENT);
    boolean moved =
        complete(new Upload(bucket, to, false), upload -> upload.copy(List.of(file)), unchanged);
    if (moved) {
      delete(from);
    }
    return moved;
  }

  @Override
  public boolean createIfAbsent(String path, byte[] content) throws IOException {
    String writer = UUID.randomUUID().toString();
    if (!putIfAbsent(path, content, writer)) {
      // If a response is lost, the SDK repeats the request and collides with its own object.
      try {
        return writer.equals(head(path).metadata().get(WRITER));
      } catch (NoSuchFileException e) {
        return false;
      }
    }
    // Check that the server enforces If-None-Match. Try twice, because someone may have deleted the
    // object in the meantime.
    if (!enforcesConditions
        && putIfAbsent(path, content, writer)
        && putIfAbsent(path, content, writer)) {
      delete(path);
      throw StoreException.permanent(
          "The server ignores If-None-Match on writes. Rowferry needs that condition to keep two writers from losing each other's rows, so this server can be a source, but not a sink.");
    }
    enforcesConditions = true;
    return true;
  }

  @Override
  public void delete(String path) throws IOException {
    abortUploads(path);
    boolean hidden =
        bucket
            .callUnless(
                "NoSuchKey",
                path,
                s3 -> s3.deleteObject(delete -> delete.bucket(bucket.name()).key(path)))
            .map(DeleteObjectResponse::deleteMarker)
            .orElse(false);
    if (hidden && ("/" + path).contains("/.rowferry/")) {
      new HiddenVersions(bucket).delete(path);
    }
  }

  @Override
  public void close() {
    bucket.close();
  }

  private StoredFile existing(String path) throws IOException {
    return find(path).orElseThrow(() -> new NoSuchFileException(path));
  }

  private HeadObjectResponse head(String path) throws IOException {
    return bucket.call(path, s3 -> s3.headObject(head -> head.bucket(bucket.name()).key(path)));
  }

  private boolean putIfAbsent(String path, byte[] content, String writer) throws IOException {
    return Upload.put(
        bucket, path, content, content.length, WriteCondition.ABSENT, Map.of(WRITER, writer));
  }

  /**
   * Refuses a server that ignores write conditions. Such a server reports no error, so this sends a
   * condition that must fail.
   */
  private void checkConditions(String key, boolean ifMatch, boolean multipart) throws IOException {
    Upload.put(bucket, key, new byte[1], 1);
    boolean ignored =
        complete(
            new Upload(bucket, key, false),
            upload -> {
              upload.write(1);
              if (multipart) {
                upload.forceMultipart();
              }
            },
            ifMatch
                ? WriteCondition.hasVersion('"' + "0".repeat(32) + '"')
                : WriteCondition.ABSENT);
    delete(key);
    if (ignored) {
      throw StoreException.permanent(
          ("The server ignores %s on a write, so adding rows could undo another writer's change."
                  + " The object is as it was. Write the new rows to a new object, in complete mode.")
              .formatted(ifMatch ? "If-Match" : "If-None-Match"));
    }
  }

  /** If the account may not list uploads, they are left to the bucket's lifecycle rules. */
  private void abortUploads(String path) throws IOException {
    for (MultipartUpload upload : uploads(path).orElse(List.of())) {
      if (upload.key().equals(path)) {
        Upload.abort(bucket, path, upload.uploadId());
      }
    }
  }

  /** Empty if the account may not list uploads. */
  private Optional<List<MultipartUpload>> uploads(String prefix) throws IOException {
    return bucket.callUnless(
        "AccessDenied",
        prefix,
        s3 -> s3.listMultipartUploads(list -> list.bucket(bucket.name()).prefix(prefix)).uploads());
  }

  interface UploadContent {
    void fill(Upload upload) throws IOException;
  }

  private static void complete(Upload upload, UploadContent content) throws IOException {
    complete(upload, content, WriteCondition.NONE);
  }

  /** Fills and finishes an upload, and aborts it on failure. */
  static boolean complete(Upload upload, UploadContent content, WriteCondition condition)
      throws IOException {
    try {
      content.fill(upload);
      return upload.finish(condition);
    } catch (IOException | RuntimeException failure) {
      try {
        upload.abort();
      } catch (IOException | StoreException abortFailure) {
        failure.addSuppressed(abortFailure);
      }
      throw failure;
    }
  }
}
