package io.rowferry.activities.stream;

import io.rowferry.connectors.change.Statements;
import io.rowferry.workflows.stream.SchemaChangeSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Says whether a change of the schema may be made in the replica. */
public record StatementPolicy(SchemaChangeSpec settings) {
  /**
   * Returns the reason if the change is not allowed.
   *
   * @param effect the statement in its simplest form, such as {@code ALTER TABLE t DROP COLUMN c}
   * @param original the source's own statement, or empty. It may do several things at once, so only
   *     a blocklist is matched against it
   */
  public Optional<String> objection(List<String> effect, String original) {
    if (!settings.apply()) {
      return Optional.of("schemaChanges.apply is off");
    }
    Optional<String> listed =
        settings.listed().stream()
            .filter(
                prefix ->
                    begins(effect, prefix)
                        || (isBlocklist() && begins(Statements.tokens(original), prefix)))
            .findFirst();
    return switch (settings.policy()) {
      case NONE -> Optional.empty();
      case BLOCKLIST -> listed.map(prefix -> "the blocklist has " + prefix);
      case WHITELIST ->
          listed.isPresent() ? Optional.empty() : Optional.of("it is not on the whitelist");
    };
  }

  /** Whether the user has listed it as allowed, with or without {@code apply}. */
  public boolean whitelists(List<String> effect) {
    return settings.policy() == SchemaChangeSpec.Policy.WHITELIST
        && settings.listed().stream().anyMatch(prefix -> begins(effect, prefix));
  }

  /** Whether a blocklist is in force that has the source's own statement. */
  public boolean blocks(String original) {
    return settings.apply() && isBlocklist() && objection(List.of(), original).isPresent();
  }

  private boolean isBlocklist() {
    return settings.policy() == SchemaChangeSpec.Policy.BLOCKLIST;
  }

  /** Compares whole words, in any letter case. A star stands for any one name. */
  private static boolean begins(List<String> statement, String prefix) {
    List<String> words = Statements.tokens(prefix);
    return words.size() <= statement.size()
        && IntStream.range(0, words.size())
            .allMatch(
                i -> words.get(i).equals("*") || words.get(i).equalsIgnoreCase(statement.get(i)));
  }
}
