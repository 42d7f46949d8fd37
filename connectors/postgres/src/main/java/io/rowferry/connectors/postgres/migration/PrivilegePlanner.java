package io.rowferry.connectors.postgres.migration;

import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.sql.SqlDialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Plans owners and grants. Whatever concerns a role that the target lacks is collected in one piece
 * of manual work for that role.
 */
final class PrivilegePlanner {
  private static final Pattern GRANTEE =
      Pattern.compile("(?s).* (?:TO|FROM) (" + DumpText.NAME + ")(?: WITH GRANT OPTION)?;");
  private static final Pattern GRANTOR =
      Pattern.compile("SET SESSION AUTHORIZATION (" + DumpText.NAME + ");");

  private final DumpedSchema schema;
  private final TargetServer target;
  private final SqlDialect dialect;
  private final Map<String, List<String>> waiting = new TreeMap<>();

  PrivilegePlanner(DumpedSchema schema, TargetServer target, SqlDialect dialect) {
    this.schema = schema;
    this.target = target;
    this.dialect = dialect;
  }

  /** Empty if the object has no owner of its own, or has the right one as soon as it is created. */
  Optional<PlannedObject> owner(DumpEntry entry, SourceObjects source) {
    if (entry.owner().isEmpty()
        || entry.drop().isEmpty()
        || (entry.owner().equals(target.account()) && !entry.is("SCHEMA"))) {
      return Optional.empty();
    }
    return alterable(entry)
        .flatMap(
            object -> {
              List<String> statements =
                  Stream.concat(
                          Stream.of(
                              "ALTER "
                                  + object
                                  + " OWNER TO "
                                  + dialect.quote(entry.owner())
                                  + ";"),
                          source
                              .alterDefiner(entry, target)
                              .map(alter -> alter + " SECURITY DEFINER;")
                              .stream())
                      .toList();
              if (!target.roles().getOrDefault(entry.owner(), false)) {
                statements.forEach(statement -> postpone(entry.owner(), statement));
                return Optional.empty();
              }
              PlannedObject.Builder owner = schema.beginPart(entry, "owner");
              statements.forEach(statement -> owner.statement(SchemaPhase.FINAL, statement));
              return Optional.of(owner.build());
            });
  }

  /** Plans an ACL entry. Grants that another role than the owner made are a second object. */
  List<PlannedObject> grants(DumpEntry entry) {
    PlannedObject.Builder direct = schema.begin(entry).sourceText(entry.definition());
    List<String> delegated = new ArrayList<>();
    Set<String> absent = new TreeSet<>();
    String grantor = null;
    for (String statement : DumpText.statements(entry.definition())) {
      Matcher authorization = GRANTOR.matcher(statement);
      Matcher grantee = GRANTEE.matcher(statement);
      if (authorization.matches()) {
        grantor = DumpText.unquote(authorization.group(1));
      } else if (!grantee.matches()) {
        grantor = null;
      } else {
        Optional<String> missing =
            Stream.of(
                    grantee.group(1).equals("PUBLIC") ? null : DumpText.unquote(grantee.group(1)),
                    grantor,
                    entry.is("DEFAULT ACL") ? entry.owner() : null)
                .filter(role -> role != null && !target.roles().containsKey(role))
                .findFirst();
        if (missing.isPresent()) {
          absent.add(missing.get());
          postpone(
              missing.get(),
              grantor == null
                  ? statement
                  : "SET ROLE " + dialect.quote(grantor) + "; " + statement + " RESET ROLE;");
        } else if (grantor == null) {
          direct.statement(SchemaPhase.FINAL, statement);
        } else {
          delegated.addAll(
              List.of(
                  "SET LOCAL ROLE " + dialect.quote(grantor),
                  statement,
                  "SET LOCAL role TO DEFAULT"));
        }
      }
    }
    absent.forEach(
        role ->
            direct.different(
                "The privileges that concern the role "
                    + role
                    + " are missing, because the target has no such role."));
    if (delegated.isEmpty()) {
      return List.of(direct.build());
    }
    PlannedObject.Builder passedOn = schema.beginPart(entry, "delegated grants");
    delegated.forEach(statement -> passedOn.statement(SchemaPhase.FINAL, statement));
    return List.of(direct.build(), passedOn.build());
  }

  /** Notes a statement that can run only when the role exists, or with more rights. */
  void postpone(String role, String statement) {
    waiting.computeIfAbsent(role, absent -> new ArrayList<>()).add(statement);
  }

  /** Call it last. */
  List<PlannedObject> postponed() {
    return waiting.entrySet().stream()
        .map(
            work -> {
              String role = work.getKey();
              boolean exists = target.roles().containsKey(role);
              return PlannedObject.builder("role " + role, "role", role)
                  .manual(
                      exists
                          ? "The target's account is not a member of this role, so it cannot hand objects over to it."
                          : "The target has no such role, so the role owns nothing there and has no privileges.")
                  .note(
                      "The account "
                          + target.account()
                          + " owns any objects in its place. Such views run with that account's rights.")
                  .suggestion(
                      (exists ? "" : "CREATE ROLE " + dialect.quote(role) + ";\n")
                          + String.join("\n", work.getValue()))
                  .build();
            })
        .toList();
  }

  /**
   * The object as ALTER names it. Only the DROP statement has a routine's or an operator's
   * arguments.
   */
  private Optional<String> alterable(DumpEntry entry) {
    return Optional.ofNullable(
        switch (entry.type()) {
          case "TABLE",
              "VIEW",
              "MATERIALIZED VIEW",
              "SEQUENCE",
              "FOREIGN TABLE",
              "TYPE",
              "DOMAIN",
              "COLLATION",
              "CONVERSION",
              "STATISTICS",
              "TEXT SEARCH DICTIONARY",
              "TEXT SEARCH CONFIGURATION" ->
              entry.type() + " " + dialect.qualified(entry.name());
          case "SCHEMA",
              "PROCEDURAL LANGUAGE",
              "EVENT TRIGGER",
              "FOREIGN DATA WRAPPER",
              "SERVER",
              "PUBLICATION" ->
              entry.type() + " " + dialect.quote(entry.tag());
          case "FUNCTION",
              "PROCEDURE",
              "AGGREGATE",
              "OPERATOR",
              "OPERATOR CLASS",
              "OPERATOR FAMILY" ->
              entry.drop().replaceAll("^DROP |;$", "");
          default -> null;
        });
  }
}
