package io.rowferry.activities.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.connectors.StoreException;
import java.security.MessageDigest;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Signs what a chunk reads from the source: its table's query, columns and transforms, and its
 * bounds. The key never reaches the sink. Someone who can write to the ledger therefore cannot
 * change what runs under the source's account.
 */
public final class PlanSignatures {
  private final @Nullable String key;
  private final IdentityHashMap<TablePlan, String> digests = new IdentityHashMap<>();

  /** Without a key nothing is signed or checked. */
  public PlanSignatures(@Nullable String key) {
    this.key = key;
  }

  /** Signs the task's chunks. A table's index in the list must be its number. */
  public Task sign(Task task, List<TablePlan> tables) {
    return new Task(
        task.label(),
        task.chunks().stream().map(chunk -> sign(chunk, tables.get(chunk.table()))).toList());
  }

  public Task.Chunk sign(Task.Chunk chunk, TablePlan table) {
    return new Task.Chunk(chunk.number(), chunk.table(), chunk.bounds(), signature(chunk, table));
  }

  public void check(Task.Chunk chunk, TablePlan table) {
    if (key != null
        && !MessageDigest.isEqual(
            signature(chunk, table).getBytes(UTF_8), chunk.signature().getBytes(UTF_8))) {
      throw StoreException.permanent(
          "The run's plan in the sink's rowferry_ledger was changed by someone else, so it is not used. Run the job again, without resume (--resume).");
    }
  }

  private String signature(Task.Chunk chunk, TablePlan table) {
    if (key == null) {
      return "";
    }
    String reads =
        digests.computeIfAbsent(
            table,
            plan ->
                LedgerText.digest(
                    LedgerText.write(
                        LedgerFormat.each(
                            plan.loads(), load -> StoredMapping.of(load.mapping())))));
    return Hashing.hmacSha256(key.getBytes(UTF_8))
        .hashString(reads + " " + table.scansKeys(chunk.number()) + " " + chunk.bounds(), UTF_8)
        .toString();
  }
}
