package io.rowferry.activities.stream.apply;

import io.rowferry.activities.conversion.TransformChecks;
import io.rowferry.activities.match.TableTransforms;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.source.CollationKeys;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.type.Kind;
import io.rowferry.workflows.job.Transform;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The limits of a live migration's transforms for one table, beyond those of its load. */
public record FollowedTransforms(StreamContext context, CapturedTable table) {
  /** A hash is made from a value's text. Only these have one text in a log and in a query. */
  private static final Set<Kind> HASHED =
      EnumSet.of(Kind.TEXT, Kind.INTEGER, Kind.DECIMAL, Kind.BINARY, Kind.UUID, Kind.DATE);

  /** Reports each transform with which the table's changes could not be applied exactly. */
  public void check(CheckFindings findings) {
    TableTransforms own = transforms(table);
    for (Column column : own.touched()) {
      String name = column.name();
      if (table.key().contains(name) && !own.keepsDistinct(name)) {
        findings.problem(
            refusal(name, "the log identifies rows by it, and two rows could get the same value."),
            "Use a hash of at least " + TableTransforms.KEY_HASH_LENGTH + " digits.");
      }
      if (own.has(name, Transform.Operation.HASH) && !HASHED.contains(column.type().kind())) {
        findings.problem(
            refusal(
                name,
                "the log may write a "
                    + column.nativeType()
                    + " in another form than a query does, which would give another hash."),
            "Use null or constant, or migrate without --follow.");
      }
    }
    for (ForeignKey key :
        CascadingKeys.areApplied(context) ? CascadingKeys.of(table) : List.<ForeignKey>of()) {
      key.columns().stream()
          .filter(name -> !own.keepsDistinct(name))
          .forEach(
              name ->
                  findings.problem(
                      refusal(
                          name,
                          "the source does not log what the foreign key "
                              + key.name()
                              + " does, so the target must find the rows by it."),
                      "Use a hash of at least "
                          + TableTransforms.KEY_HASH_LENGTH
                          + " digits, or migrate without --follow."));
      key.columns().stream()
          .filter(name -> own.has(name, Transform.Operation.HASH) && matchesOtherSpellings(name))
          .forEach(
              name ->
                  findings.problem(
                      refusal(
                          name,
                          "the source does not log what the foreign key "
                              + key.name()
                              + " does, and its collation matches texts whose hashes differ."),
                      "Give the key's columns a binary collation without padding, or migrate without --follow."));
    }
  }

  private boolean matchesOtherSpellings(String name) {
    Column column = table.table().column(name).orElseThrow();
    List<String> samples = List.of("a", "A", "a ", "a\0");
    return column.type().kind() == Kind.TEXT
        && column.type().labels().isEmpty()
        && context.reading(
                session -> Set.copyOf(session.get(CollationKeys.class).of(column, samples)).size())
            < samples.size();
  }

  /** A transform finds its column by name, so it would no longer apply. */
  void refuseRenames(Map<String, String> renames) {
    for (String column : Column.names(transforms(table).touched())) {
      if (renames.containsKey(column)) {
        throw StoreException.permanent(
            "The source has renamed %s.%s to %s, so its transforms would no longer apply. Give the column its old name and run the migration again, or begin a new migration."
                .formatted(table.table().name(), column, renames.get(column)));
      }
    }
  }

  /** Whether the transforms give the existing rows other values under the new definition. */
  boolean changeWith(CapturedTable now) {
    return !typed(table).equals(typed(now));
  }

  private List<String> typed(CapturedTable definition) {
    return transforms(definition).touched().stream()
        .map(column -> column.name() + " " + column.nativeType())
        .toList();
  }

  private TableTransforms transforms(CapturedTable definition) {
    return context.transforms(definition.table());
  }

  private String refusal(String column, String cause) {
    return TransformChecks.refusal(table.table().name(), column, cause);
  }
}
