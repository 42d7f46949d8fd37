package io.rowferry.connectors.file;

import com.google.common.cache.CacheBuilder;
import io.rowferry.connectors.table.Column;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@link EarlyJoin} of each staging folder. A store's sessions share one instance. */
final class EarlyJoins {
  /** Entries expire, because another worker may be the one that publishes the folder. */
  private final Map<String, Optional<EarlyJoin>> byFolder =
      CacheBuilder.newBuilder()
          .expireAfterAccess(Duration.ofHours(1))
          .<String, Optional<EarlyJoin>>build()
          .asMap();

  /**
   * Returns the folder's join, which its first chunk decides on. There is none if the new rows will
   * follow a file's old ones, or if another process has already copied the first chunks.
   */
  Optional<EarlyJoin> of(StagingFolder folder, FileFormat format, List<Column> columns) {
    return byFolder.computeIfAbsent(
        folder.path(),
        path ->
            folder.isReplacement() && folder.chunks() == 0
                ? format.lead(columns).map(lead -> new EarlyJoin(folder.newPath(), lead))
                : Optional.empty());
  }

  /** Forgets the folder's join. Only one caller receives it. */
  Optional<EarlyJoin> remove(StagingFolder folder) {
    return Optional.ofNullable(byFolder.remove(folder.path())).flatMap(join -> join);
  }
}
