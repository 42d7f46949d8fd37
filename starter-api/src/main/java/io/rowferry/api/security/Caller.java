package io.rowferry.api.security;

/** Who makes a request. */
public record Caller(String name, Role role) {
  /** These stand for a user in the history and the audit trail, so no account has their names. */
  public static final String SCHEDULE = "schedule";

  public static final String TEMPORAL = "temporal";
  public static final String SYSTEM = "system";

  public boolean isAdmin() {
    return role == Role.ADMIN;
  }
}
