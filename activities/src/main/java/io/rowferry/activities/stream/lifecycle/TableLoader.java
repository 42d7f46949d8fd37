package io.rowferry.activities.stream.lifecycle;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.activities.stream.StreamContext;
import java.util.List;

/** Runs a job to its end. */
public interface TableLoader {
  /**
   * Gives the job's warnings. Waits until the context's attempt is cancelled.
   *
   * @param id names the run
   */
  List<String> load(StreamContext context, String id, JsonNode job);
}
