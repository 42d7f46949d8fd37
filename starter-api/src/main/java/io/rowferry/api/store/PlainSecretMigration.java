package io.rowferry.api.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.JsonDocuments;
import io.rowferry.workflows.secret.SecretFields;
import io.rowferry.workflows.secret.Secrets;
import io.rowferry.workflows.stream.StreamSpec;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Seals the parts of stored addresses that release 0.1 left in plain text. It is not one of the
 * schema's migrations, because those also run in {@code move-store}, which need not have the key.
 */
public final class PlainSecretMigration {
  private final MetadataStore store;
  private final Secrets secrets;

  public PlainSecretMigration(MetadataStore store, Secrets secrets) {
    this.store = store;
    this.secrets = secrets;
  }

  /** Does nothing under a wrong key, since the right key could never open what it sealed. */
  public void run() {
    store.change(
        () -> {
          List<String> documents =
              store.texts(
                  "SELECT document FROM connections UNION ALL SELECT document FROM jobs UNION ALL SELECT document FROM streams");
          if (!secrets.isSealedWithAnotherKey(String.join("\n", documents))) {
            seal("connections", "name", secrets::sealEndpoint);
            seal("jobs", "name", this::sealJob);
            seal("runs", "execution", this::sealJob);
            seal("streams", "name", this::sealStream);
          }
        });
  }

  private void seal(String table, String keyColumn, Consumer<ObjectNode> seal) {
    for (Map.Entry<String, String> row :
        store.query(
            "SELECT %s, document FROM %s WHERE document <> ''".formatted(keyColumn, table),
            (result, number) -> Map.entry(result.getString(1), result.getString(2)))) {
      ObjectNode stored = (ObjectNode) JsonDocuments.tree(row.getValue());
      ObjectNode sealed = stored.deepCopy();
      seal.accept(sealed);
      if (!sealed.equals(stored)) {
        store.update(
            "UPDATE %s SET document = ? WHERE %s = ?".formatted(table, keyColumn),
            sealed.toString(),
            row.getKey());
      }
    }
  }

  private void sealJob(ObjectNode job) {
    SecretFields.changeInJob(job, secrets::seal);
  }

  private void sealStream(ObjectNode stream) {
    for (String side : StreamSpec.ENDPOINTS) {
      if (stream.get(side) instanceof ObjectNode endpoint) {
        secrets.sealEndpoint(endpoint);
      }
    }
  }
}
