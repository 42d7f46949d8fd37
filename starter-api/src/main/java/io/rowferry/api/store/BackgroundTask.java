package io.rowferry.api.store;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/** Work that is repeated in the background. An outage is logged when it begins and when it ends. */
public final class BackgroundTask {
  private static final Logger log = LoggerFactory.getLogger(BackgroundTask.class);

  private final String name;
  private final MetadataStore store;
  private volatile @Nullable Class<?> failing;

  public BackgroundTask(String name, MetadataStore store) {
    this.name = name;
    this.store = store;
  }

  /** Skips the work if the store has been moved, because its data is then out of date. */
  public void run(Runnable work) {
    try {
      if (store.isOpen()) {
        work.run();
      }
      if (failing != null) {
        log.info("{} works again.", name);
      }
      failing = null;
    } catch (RuntimeException e) {
      if (failing != e.getClass()) {
        log.warn(
            "{} failed, and will be tried again: {}",
            name,
            NestedExceptionUtils.getMostSpecificCause(e).toString());
      }
      failing = e.getClass();
    }
  }
}
