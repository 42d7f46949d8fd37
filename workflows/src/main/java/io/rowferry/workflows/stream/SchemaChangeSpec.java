package io.rowferry.workflows.stream;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.rowferry.workflows.job.FieldChecks;
import io.rowferry.workflows.job.InvalidJobException;
import java.util.List;
import java.util.Locale;

/**
 * What becomes of changes to the source's tables themselves.
 *
 * @param apply whether the replica's tables may be changed to match
 * @param statements how the statements begin that the policy lists
 * @param publish whether they go to the topic {@code <prefix>.schema-changes}
 */
public record SchemaChangeSpec(
    Boolean apply, Policy policy, List<String> statements, Boolean publish) {
  private static final List<String> DESTRUCTIVE =
      List.of("DROP TABLE", "DROP SCHEMA", "DROP DATABASE", "TRUNCATE");

  static final SchemaChangeSpec USUAL =
      new SchemaChangeSpec(false, Policy.BLOCKLIST, List.of(), true);

  /** Which statements may be applied. */
  public enum Policy {
    /** No list: any. */
    NONE,
    WHITELIST,
    BLOCKLIST;

    @JsonCreator
    public static Policy parse(String text) {
      return FieldChecks.oneOf(
          values(),
          text.strip().replaceFirst("(?i)^blacklist$", "blocklist"),
          "schemaChanges.policy");
    }

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public SchemaChangeSpec {
    apply = requireNonNullElse(apply, false);
    policy = requireNonNullElse(policy, Policy.BLOCKLIST);
    statements = FieldChecks.orEmpty(statements);
    publish = requireNonNullElse(publish, true);
    if (statements.stream().anyMatch(statement -> !statement.matches("(?s)\\s*\\p{Alpha}.*"))) {
      throw new InvalidJobException(
          "schemaChanges.statements", "must each begin with a word, as in ALTER TABLE");
    }
    if (policy == Policy.WHITELIST && statements.isEmpty()) {
      throw new InvalidJobException("schemaChanges.statements", "is needed with a whitelist");
    }
    if (policy == Policy.NONE && !statements.isEmpty()) {
      throw new InvalidJobException(
          "schemaChanges.statements",
          "means nothing under the policy none; choose whitelist or blocklist");
    }
  }

  /** The list that holds. */
  public List<String> listed() {
    return policy == Policy.BLOCKLIST && statements.isEmpty() ? DESTRUCTIVE : statements;
  }
}
