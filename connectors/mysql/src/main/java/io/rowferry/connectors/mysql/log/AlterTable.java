package io.rowferry.connectors.mysql.log;

import io.rowferry.connectors.change.Statements;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the clauses of an ALTER TABLE to a table's columns as the server does. A clause names an
 * existing column by the name that it had before the statement. AFTER uses the new names.
 */
final class AlterTable {
  /** A column of the new definition, and the one whose values it takes. */
  private record Slot(@Nullable ColumnDefinition old, ColumnDefinition now, boolean redefined) {}

  private final List<ColumnDefinition> before;
  private final List<Slot> slots = new ArrayList<>();

  /** The server adds and moves columns after it has dropped and redefined the others. */
  private final List<Runnable> placements = new ArrayList<>();

  private final Set<String> namesInUse = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private boolean takesNameInUse;

  AlterTable(List<ColumnDefinition> before, List<List<String>> clauses) {
    this.before = before;
    for (ColumnDefinition column : before) {
      slots.add(new Slot(column, column, false));
      namesInUse.add(column.name());
    }
    clauses.forEach(clause -> apply(new DdlTokens(clause)));
    placements.forEach(Runnable::run);
  }

  List<ColumnDefinition> columns() {
    return slots.stream().map(Slot::now).toList();
  }

  /** Each renamed column's new name, by its old one. */
  Map<String, String> renamed() {
    Map<String, String> renamed = new HashMap<>();
    for (Slot slot : slots) {
      if (slot.old != null && !slot.old.name().equals(slot.now.name())) {
        renamed.put(slot.old.name(), slot.now.name());
      }
    }
    return renamed;
  }

  /** Whether a column takes a name that only a later clause frees, as when two swap names. */
  boolean takesNameInUse() {
    return takesNameInUse;
  }

  /** The columns whose existing values may be different now, even if dropped and added again. */
  List<String> rewritten() {
    return slots.stream()
        .filter(
            slot ->
                slot.old == null
                    ? existed(slot.now.name()) && !renamed().containsKey(slot.now.name())
                    : slot.redefined && !slot.now.keepsValuesOf(slot.old))
        .map(slot -> slot.now.name())
        .toList();
  }

  /** The new columns that give existing rows a value of this kind. */
  List<String> added(ColumnDefinition.Fill fill) {
    return slots.stream()
        .filter(slot -> slot.old == null && slot.now.fill() == fill)
        .map(slot -> slot.now.name())
        .toList();
  }

  private void apply(DdlTokens clause) {
    if (clause.skip("ADD")) {
      if (clause.skip("COLUMN") || clause.atColumn()) {
        boolean ifAbsent = clause.skip("IF", "NOT", "EXISTS");
        List<List<String>> several = clause.group();
        (several.isEmpty() ? List.of(clause.rest()) : several)
            .stream()
                .filter(tokens -> new DdlTokens(tokens).atColumn() || several.isEmpty())
                .forEach(tokens -> add(tokens, ifAbsent));
      }
    } else if (clause.skip("DROP")) {
      if (clause.skip("COLUMN") || clause.atColumn()) {
        clause.skip("IF", "EXISTS");
        String name = clause.name();
        slots.removeIf(slot -> was(slot, name));
        namesInUse.remove(name);
      }
    } else if (clause.skip("RENAME", "COLUMN")) {
      clause.skip("IF", "EXISTS");
      String name = clause.name();
      clause.skip("TO");
      String newName = clause.name();
      find(name)
          .ifPresent(slot -> replace(slot, new Slot(slot.old, slot.now.named(newName), false)));
    } else if (clause.skip("MODIFY")) {
      redefine(clause, false);
    } else if (clause.skip("CHANGE")) {
      redefine(clause, true);
    }
  }

  /** MariaDB's IF NOT EXISTS looks at the columns from before the statement. */
  private void add(List<String> tokens, boolean ifAbsent) {
    Slot slot = new Slot(null, ColumnDefinition.parse(tokens), true);
    if (!ifAbsent || !existed(slot.now.name())) {
      placements.add(
          () -> {
            slots.add(slot);
            move(slot, tokens);
          });
    }
  }

  private void redefine(DdlTokens clause, boolean renames) {
    clause.skip("COLUMN");
    clause.skip("IF", "EXISTS");
    String name = (renames ? clause : new DdlTokens(clause.rest())).name();
    List<String> tokens = clause.rest();
    ColumnDefinition now = ColumnDefinition.parse(tokens);
    find(name)
        .ifPresent(
            old -> {
              Slot slot = new Slot(old.old, now, true);
              replace(old, slot);
              placements.add(() -> move(slot, tokens));
            });
  }

  private void replace(Slot old, Slot slot) {
    takesNameInUse |= namesInUse.remove(old.now.name()) && !namesInUse.add(slot.now.name());
    slots.set(slots.indexOf(old), slot);
  }

  /** Follows a FIRST or an AFTER in the column's definition. */
  private void move(Slot slot, List<String> definition) {
    List<String> words = new DdlTokens(definition).outsideParentheses();
    for (int i = 2; i < words.size(); i++) {
      if (words.get(i).matches("(?i)FIRST|AFTER")
          && !words.get(i - 1).matches("(?i)REFERENCES|\\.")) {
        slots.remove(slot);
        String previous =
            words.get(i).equalsIgnoreCase("AFTER") ? Statements.unquote(words.get(i + 1)) : "";
        slots.add(
            IntStream.range(0, slots.size())
                    .filter(at -> slots.get(at).now.name().equalsIgnoreCase(previous))
                    .findFirst()
                    .orElse(-1)
                + 1,
            slot);
        return;
      }
    }
  }

  private Optional<Slot> find(String oldName) {
    return slots.stream().filter(slot -> was(slot, oldName)).findFirst();
  }

  private boolean existed(String name) {
    return before.stream().anyMatch(column -> column.name().equalsIgnoreCase(name));
  }

  private static boolean was(Slot slot, String name) {
    return slot.old != null && slot.old.name().equalsIgnoreCase(name);
  }
}
