package io.rowferry.connectors.file.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/**
 * Writes one attempt's rows as objects, where two rows may share a key. Each object's metadata
 * names its run, chunk, attempt and row, so that no row is written over another of the same run.
 */
final class DistinctKeys {
  private static final String WRITER = "rowferry-row";

  private final Bucket bucket;
  private final String run;
  private final String chunk;
  private final String attempt;

  DistinctKeys(Bucket bucket, JournalLedgerStorage.Step step) {
    this.bucket = bucket;
    run = URLEncoder.encode(step.runId(), UTF_8) + "/";
    chunk = run + URLEncoder.encode(step.name(), UTF_8) + "/";
    attempt = chunk + UUID.randomUUID() + "/";
  }

  void put(String key, byte[] content, long row) throws IOException {
    String own = attempt + row;
    WriteCondition condition = WriteCondition.ABSENT;
    while (!Upload.put(bucket, key, content, content.length, condition, Map.of(WRITER, own))) {
      Optional<HeadObjectResponse> present = head(key);
      String writer = present.map(head -> head.metadata().getOrDefault(WRITER, "")).orElse("");
      if (writer.equals(own)) {
        return;
      }
      if (writer.startsWith(attempt) || (writer.startsWith(run) && !writer.startsWith(chunk))) {
        throw StoreException.permanent(
            "Two rows have the key %s, and an object holds only one. Give a %s that is unique."
                .formatted(key, RowObjects.KEY));
      }
      condition =
          present.map(head -> WriteCondition.hasVersion(head.eTag())).orElse(WriteCondition.ABSENT);
    }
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
