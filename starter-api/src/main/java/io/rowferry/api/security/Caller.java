package io.rowferry.api.security;

/** Who makes a request. */
public record Caller(String name, Role role) {
  /** Reserved names that appear as the user in the history and the audit log. */
  public static final String SCHEDULE = "schedule";

  public static final String TEMPORAL = "temporal";
  public static final String SYSTEM = "system";

  public boolean isAdmin() {
    return role == Role.ADMIN;
  }
}
