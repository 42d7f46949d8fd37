package io.rowferry.cdc.stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.cdc.log.Site;
import java.util.List;

/** Runs a job to its end. */
public interface Loader {
  /**
   * Gives the job's warnings. Waits until the site's attempt is cancelled.
   *
   * @param id names the run
   */
  List<String> load(Site site, String id, JsonNode job);
}
