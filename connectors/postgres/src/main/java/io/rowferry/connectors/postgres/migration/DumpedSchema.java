package io.rowferry.connectors.postgres.migration;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.migration.PlannedObject;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The entries of an archive, each with an id that does not depend on OIDs or on entry numbers. */
final class DumpedSchema {
  private final List<DumpEntry> entries;
  private final Map<Integer, DumpEntry> byNumber = new HashMap<>();
  private final Map<Integer, String> ids = new HashMap<>();
  private final boolean standardStrings;

  DumpedSchema(List<DumpEntry> archive) {
    standardStrings =
        archive.stream()
            .noneMatch(entry -> entry.is("STDSTRINGS") && entry.definition().contains("'off'"));
    entries =
        archive.stream()
            .filter(
                entry ->
                    !entry.is(
                        "ENCODING",
                        "STDSTRINGS",
                        "SEARCHPATH",
                        "DATABASE",
                        "DATABASE PROPERTIES",
                        "USER MAPPING"))
            .filter(
                entry ->
                    !(entry.is("COMMENT", "ACL", "SECURITY LABEL")
                        && entry.tag().startsWith("DATABASE ")))
            .toList();
    Map<String, Integer> uses = new HashMap<>();
    for (DumpEntry entry : entries) {
      String id = entry.type() + " " + entry.name();
      byNumber.put(entry.number(), entry);
      ids.put(entry.number(), id + " #" + uses.merge(id, 1, Integer::sum));
    }
  }

  List<DumpEntry> entries() {
    return entries;
  }

  /** Whether a backslash is an ordinary character in the archive's string literals. */
  boolean hasStandardStrings() {
    return standardStrings;
  }

  String id(DumpEntry entry) {
    return requireNonNull(ids.get(entry.number()));
  }

  List<DumpEntry> needs(DumpEntry entry) {
    return entry.dependencies().stream()
        .flatMap(number -> Stream.ofNullable(byNumber.get(number)))
        .toList();
  }

  /** Begins the entry's own object, with its dependencies. */
  PlannedObject.Builder begin(DumpEntry entry) {
    PlannedObject.Builder object = PlannedObject.builder(id(entry), kind(entry), name(entry));
    needs(entry).forEach(other -> object.dependsOn(id(other)));
    return object;
  }

  /** Begins an object that belongs to the entry's, but can fail by itself. */
  PlannedObject.Builder beginPart(DumpEntry entry, String kind) {
    return PlannedObject.builder(kind + " of " + id(entry), kind, kind(entry) + " " + name(entry))
        .dependsOn(id(entry));
  }

  static String kind(DumpEntry entry) {
    return switch (entry.type()) {
      case "ACL" -> "privileges";
      case "DEFAULT ACL" -> "default privileges";
      case "FK CONSTRAINT" -> "foreign key";
      case "CHECK CONSTRAINT" -> "check";
      case "TABLE ATTACH" -> "partition";
      case "INDEX ATTACH" -> "index partition";
      case "SEQUENCE OWNED BY" -> "sequence ownership";
      default -> entry.type().toLowerCase(Locale.ROOT);
    };
  }

  /** The tag of a comment or a grant begins with its object's kind, so the schema goes last. */
  static String name(DumpEntry entry) {
    return entry.is("ACL", "DEFAULT ACL", "COMMENT", "SECURITY LABEL") && !entry.schema().isEmpty()
        ? entry.tag() + " in " + entry.schema()
        : entry.name().toString();
  }
}
