package io.rowferry.cdc.stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.cdc.log.StreamContext;
import java.util.List;

/** Runs a job to its end. */
public interface TableLoader {
  /**
   * Gives the job's warnings. Waits until the site's attempt is cancelled.
   *
   * @param id names the run
   */
  List<String> load(StreamContext site, String id, JsonNode job);
}
