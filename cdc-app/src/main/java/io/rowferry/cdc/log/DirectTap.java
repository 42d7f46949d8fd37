package io.rowferry.cdc.log;

import java.util.List;
import java.util.function.Consumer;

/** A tap that reads the log through the source's own driver, with no Debezium engine. */
public interface DirectTap extends Tap {
  /**
   * Reads until the site's attempt is cancelled, or something fails.
   *
   * @param partlyPublished whether an earlier reading published changes beyond the stored position
   */
  void read(StreamContext site, boolean partlyPublished, Consumer<List<Event>> batches);
}
