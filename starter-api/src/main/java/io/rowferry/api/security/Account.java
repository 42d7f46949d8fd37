package io.rowferry.api.security;

import java.time.Instant;
import java.util.Locale;

/**
 * A user as the store has it.
 *
 * @param stamp a token is good only while it carries this
 */
record Account(String name, Role role, String hash, String stamp, Instant createdAt) {
  /** Names are the same in any letter case. */
  static String nameOf(String typed) {
    return typed.toLowerCase(Locale.ROOT);
  }
}
