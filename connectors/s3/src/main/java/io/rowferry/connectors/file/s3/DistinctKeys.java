package io.rowferry.connectors.file.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/**
 * Writes the rows of one chunk attempt as objects, and fails if two rows of the run have the same
 * key. Each object's metadata names the run, chunk, attempt and row that wrote it.
 *
 * <p>An object from an earlier run is replaced with If-Match, so that only one chunk can claim it.
 * That works only if the claim changes the ETag. The ETag of a single upload is the content's MD5,
 * so unchanged content is sent as a multipart upload, whose ETag is computed differently.
 */
final class DistinctKeys {
  private static final String WRITER = "rowferry-row";

  /**
   * The ETag that the object had before this run claimed it. A retry must not restore that ETag,
   * because another chunk may still be about to send it in If-Match.
   */
  private static final String ORIGINAL_ETAG = "rowferry-original-etag";

  private final Bucket bucket;
  private final String run;
  private final String chunk;
  private final String attempt;

  /** A retry may leave an ETag unchanged, so If-Match cannot separate two of its own rows. */
  private final Set<String> keysInFlight = ConcurrentHashMap.newKeySet();

  DistinctKeys(Bucket bucket, JournalLedgerStorage.Step step) {
    this.bucket = bucket;
    run = URLEncoder.encode(step.runId(), UTF_8) + "/";
    chunk = run + URLEncoder.encode(step.name(), UTF_8) + "/";
    attempt = chunk + UUID.randomUUID() + "/";
  }

  void put(String key, byte[] content, long row) throws IOException {
    if (!keysInFlight.add(key)) {
      throw duplicate(key);
    }
    try {
      claim(key, content, attempt + row);
    } finally {
      keysInFlight.remove(key);
    }
  }

  private void claim(String key, byte[] content, String writer) throws IOException {
    boolean written = create(key, content, writer);
    while (!written) {
      Optional<HeadObjectResponse> existing = head(key);
      written =
          existing.isPresent()
              ? replace(key, content, writer, existing.get())
              : create(key, content, writer);
    }
  }

  private boolean create(String key, byte[] content, String writer) throws IOException {
    return Upload.put(
        bucket, key, content, content.length, WriteCondition.ABSENT, Map.of(WRITER, writer));
  }

  /** Returns false if the object has changed since {@code existing} was read. */
  private boolean replace(String key, byte[] content, String writer, HeadObjectResponse existing)
      throws IOException {
    String owner = existing.metadata().getOrDefault(WRITER, "");
    if (owner.equals(writer)) {
      // If a response is lost, the SDK repeats the request and collides with its own object.
      return true;
    }
    if (owner.startsWith(attempt) || (owner.startsWith(run) && !owner.startsWith(chunk))) {
      throw duplicate(key);
    }
    String originalETag =
        owner.startsWith(chunk)
            ? existing.metadata().getOrDefault(ORIGINAL_ETAG, "none")
            : existing.eTag().replace("\"", "");
    Map<String, String> metadata = Map.of(WRITER, writer, ORIGINAL_ETAG, originalETag);
    WriteCondition unchanged = WriteCondition.hasVersion(existing.eTag());
    if (!UploadBody.of(content, content.length).hasETag(originalETag)) {
      return Upload.put(bucket, key, content, content.length, unchanged, metadata);
    }
    return S3Storage.complete(
        new Upload(bucket, key, false, metadata),
        upload -> {
          upload.write(content);
          upload.forceMultipart();
        },
        unchanged);
  }

  private static StoreException duplicate(String key) {
    return StoreException.permanent(
        "Two rows have the key %s, but an object can hold only one row. Set %s to a unique column."
            .formatted(key, RowObjects.KEY));
  }

  private Optional<HeadObjectResponse> head(String key) {
    try {
      return Optional.of(
          bucket.call(key, s3 -> s3.headObject(head -> head.bucket(bucket.name()).key(key))));
    } catch (NoSuchFileException deleted) {
      return Optional.empty();
    }
  }
}
