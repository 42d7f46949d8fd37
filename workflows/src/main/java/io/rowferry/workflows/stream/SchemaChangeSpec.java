package io.rowferry.workflows.stream;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.rowferry.workflows.job.FieldChecks;
import io.rowferry.workflows.job.InvalidJobException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a stream handles changes to the definitions of the source's tables.
 *
 * @param apply whether the replica's tables may be changed to match
 * @param statements the first words of each statement that the policy lists
 * @param publish whether they go to the topic {@code <prefix>.schema-changes}. The default depends
 *     on the transport, so {@link StreamSpec} fills it in
 */
public record SchemaChangeSpec(
    Boolean apply, Policy policy, List<String> statements, Boolean publish) {
  private static final List<String> DESTRUCTIVE =
      List.of("DROP TABLE", "DROP SCHEMA", "DROP DATABASE", "TRUNCATE");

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

  /** Fills in a missing section, or its missing {@code publish}. */
  static SchemaChangeSpec withDefaults(@Nullable SchemaChangeSpec given, boolean publish) {
    return given == null
        ? new SchemaChangeSpec(false, Policy.BLOCKLIST, List.of(), publish)
        : new SchemaChangeSpec(
            given.apply,
            given.policy,
            given.statements,
            requireNonNullElse(given.publish, publish));
  }

  /** The policy's statements. An empty blocklist stands for the default one. */
  public List<String> listed() {
    return policy == Policy.BLOCKLIST && statements.isEmpty() ? DESTRUCTIVE : statements;
  }
}
