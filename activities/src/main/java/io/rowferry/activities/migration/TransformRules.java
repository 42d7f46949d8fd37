package io.rowferry.activities.migration;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.value.CellTransform;
import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.Transform;
import java.util.ArrayList;
import java.util.List;

/**
 * A migration's transforms, as they are among the rules in its ledger. Of the hash key, the ledger
 * has only a digest by which the same key is recognized.
 */
public final class TransformRules {
  private static final String TRANSFORM = "--transform ";
  private static final String KEY = "--hash-key with the digest ";
  private static final byte[] KEY_SAMPLE = "rowferry hash key".getBytes(US_ASCII);

  private TransformRules() {}

  static List<String> of(Job job, StorePools stores) {
    return of(job.transforms(), job, stores);
  }

  private static List<String> of(List<Transform> transforms, Job job, StorePools stores) {
    List<String> rules = new ArrayList<>();
    transforms.forEach(transform -> rules.add(TRANSFORM + transform));
    if (job.hashKey() != null
        && transforms.stream().anyMatch(each -> each.operation() == Transform.Operation.HASH)) {
      byte[] sample = CellTransform.keyedHash(stores.hashKey(job)).apply(KEY_SAMPLE);
      rules.add(KEY + LedgerText.digest(new String(sample, US_ASCII)));
    }
    return rules;
  }

  /** Refuses a job whose transforms or hash key are not those among a migration's stored rules. */
  public static void requireSame(List<String> stored, Job job, StorePools stores) {
    requireSame(stored, of(job, stores));
  }

  /** Like {@link #requireSame}, but the job may leave the transforms out. */
  static void requireCompatible(List<String> stored, Job job, StorePools stores) {
    requireSame(
        stored, of(job.transforms().isEmpty() ? among(stored) : job.transforms(), job, stores));
  }

  /** Refuses a job that lacks the key with which the migration hashes values. */
  static void requireSameKey(List<String> stored, Job job, StorePools stores) {
    requireSame(stored, of(among(stored), job, stores));
  }

  private static void requireSame(List<String> stored, List<String> given) {
    List<String> begun = only(TRANSFORM, stored);
    if (!begun.equals(only(TRANSFORM, given))) {
      throw StoreException.permanent(
          "The target's rows were loaded "
              + (begun.isEmpty()
                  ? "without transforms"
                  : begun.stream().collect(joining(" ", "with ", "")))
              + ". Give the same transforms, or migrate into an empty database.");
    }
    if (!only(KEY, stored).equals(only(KEY, given))) {
      throw StoreException.permanent(
          "The migration hashes values. Give the --hash-key that it began with.");
    }
  }

  /** The transforms among a migration's stored rules. */
  static List<Transform> among(List<String> stored) {
    return only(TRANSFORM, stored).stream()
        .map(rule -> Transform.parse(rule.substring(TRANSFORM.length())))
        .toList();
  }

  private static List<String> only(String flag, List<String> rules) {
    return rules.stream().filter(rule -> rule.startsWith(flag)).toList();
  }
}
