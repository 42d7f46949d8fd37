package io.rowferry.api.request;

import io.rowferry.api.problem.Problem;
import io.rowferry.api.store.MetadataStore;
import io.rowferry.workflows.job.InvalidJobException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the names of users, connections and jobs, which appear in routes and workflow ids. */
public final class Names {
  private Names() {}

  public static String checked(@Nullable String name, String field) {
    if (name == null) {
      throw new InvalidJobException(field, "is missing");
    }
    if (!name.matches("[A-Za-z0-9][\\w.@-]{0,63}")) {
      throw new InvalidJobException(
          field,
          "must be 1 to 64 ASCII letters, digits, dots, dashes, underscores or @, and begin with a letter or a digit");
    }
    return name;
  }

  /** Ignores letter case, since such names would be confused. The table is the noun's plural. */
  public static void requireFree(MetadataStore store, String noun, String name) {
    List<String> taken =
        store.texts("SELECT name FROM " + noun + "s WHERE lower(name) = lower(?)", name);
    if (!taken.isEmpty()) {
      throw Problem.taken(noun, taken.get(0));
    }
  }

  /** A body may repeat the name that its route has. */
  public static void requireSame(@Nullable String inBody, String inRoute) {
    if (inBody != null && !inBody.equals(inRoute)) {
      throw new InvalidJobException("name", "cannot be changed; create another under the new name");
    }
  }
}
