package io.rowferry.activities.conversion;

import io.rowferry.connectors.schema.NameRules;
import java.util.HashSet;
import java.util.Set;

/** Hands out names that are legal on the target and differ from each other. */
final class NameAllocator {
  private final NameRules rules;
  private final Set<String> taken = new HashSet<>();

  NameAllocator(NameRules rules, Set<String> unavailable) {
    this.rules = rules;
    unavailable.forEach(name -> taken.add(rules.comparable(name)));
  }

  boolean isFree(String name) {
    return !taken.contains(rules.comparable(rules.legal(name)));
  }

  /** Returns the wanted name, shortened if it is too long and numbered if it is taken. */
  String take(String wanted) {
    String name = rules.legal(wanted);
    for (int number = 2; !taken.add(rules.comparable(name)); number++) {
      name = rules.legal(wanted + "_" + number);
    }
    return name;
  }
}
