package io.rowferry.connectors.mysql.migration;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.SqlConnection;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The account's privileges on whole databases, including those of its active roles. */
record AccountGrants(List<Grant> grants) {
  /**
   * One line of SHOW GRANTS.
   *
   * @param database a LIKE pattern, or {@code *} for the whole server
   */
  record Grant(boolean revoked, Set<String> privileges, String database) {
    boolean includes(String... wanted) {
      return privileges.contains("ALL PRIVILEGES")
          || Stream.of(wanted).anyMatch(privileges::contains);
    }

    boolean covers(String name) {
      return database.equals("*")
          || name.matches(
              Pattern.compile("\\\\?.")
                  .matcher(database)
                  .results()
                  .map(MatchResult::group)
                  .map(
                      part ->
                          part.equals("%")
                              ? ".*"
                              : part.equals("_")
                                  ? "."
                                  : Pattern.quote(part.substring(part.length() - 1)))
                  .collect(joining()));
    }
  }

  static AccountGrants read(SqlConnection connection) {
    return new AccountGrants(
        connection.texts("SHOW GRANTS").stream()
            .flatMap(
                line ->
                    new MaskedDdl(line)
                            .first("^(GRANT|REVOKE) (.+?) ON (\\*|" + MaskedDdl.NAME + ")\\.\\* ")
                            .stream())
            .map(
                match ->
                    new Grant(
                        match.group(1).equals("REVOKE"),
                        Set.copyOf(List.of(match.group(2).split(", ?", -1))),
                        match.name(3)))
            .toList());
  }

  boolean hasGlobal(String... anyOf) {
    return grants.stream().anyMatch(grant -> grant.database().equals("*") && grant.includes(anyOf));
  }

  boolean has(String database, String... anyOf) {
    List<Grant> relevant =
        grants.stream().filter(grant -> grant.covers(database) && grant.includes(anyOf)).toList();
    return !relevant.isEmpty() && relevant.stream().noneMatch(Grant::revoked);
  }
}
