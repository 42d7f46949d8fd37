package io.rowferry.api.etl;

import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.Transform;
import io.rowferry.workflows.run.StepFailure;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings under {@code rowferry.etl}.
 *
 * @param connection the name of a saved connection; by default each worker's own SQLite file
 */
@ConfigurationProperties("rowferry.etl")
record EtlSettings(@Nullable String connection, List<String> transforms, @Nullable String hashKey) {
  List<Transform> parsed() {
    try {
      List<Transform> parsed = transforms.stream().map(Transform::parse).toList();
      if (hashKey == null
          && parsed.stream()
              .anyMatch(transform -> transform.operation() == Transform.Operation.HASH)) {
        throw new InvalidJobException("hash-key", "is needed by the hash transform");
      }
      if (parsed.stream().anyMatch(transform -> transform.column().equalsIgnoreCase("id"))) {
        throw new InvalidJobException(
            "transforms", "cannot change id, which is stored and returned unchanged");
      }
      return parsed;
    } catch (InvalidJobException e) {
      throw StepFailure.permanent("rowferry.etl." + e.getMessage() + ".");
    }
  }

  @Override
  public String toString() {
    return "ETL settings";
  }
}
