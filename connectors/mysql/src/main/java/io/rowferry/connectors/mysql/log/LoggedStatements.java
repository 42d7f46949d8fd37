package io.rowferry.connectors.mysql.log;

import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.sql.log.SourceSql;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the captured tables that a write may have changed, when the log has only its statement.
 * Every name in the statement is followed through views, routines, triggers and cascading foreign
 * keys.
 *
 * <p>Those are read from the catalog, which may be ahead of the log. So the answer holds only if
 * the log drops nothing from their databases before it reaches the catalog's position.
 */
final class LoggedStatements {
  /**
   * The offset's key for the catalog's position and the databases, while an answer depends on them.
   */
  private static final String UNCONFIRMED = "rowferry_unconfirmed";

  private static final Pattern WRITE =
      Pattern.compile("(?i)INSERT|UPDATE|DELETE|REPLACE|LOAD|WITH|SELECT|DO|CALL|\\(");
  private static final Pattern SELECT = Pattern.compile("(?i)(?<![`\"\\w])SELECT(?![`\"\\w])");
  private static final Pattern REMOVES =
      Pattern.compile(
          "(?is)(DROP|RENAME|CREATE OR REPLACE) .*|ALTER (TABLE .* (RENAME|DROP (FOREIGN|CONSTRAINT))|(.* )?VIEW) .*");

  private final LogContext context;
  private final BinlogTables captured;
  private final Set<String> databases = new TreeSet<>();
  private String unconfirmedUntil = LogPosition.START;
  private @Nullable StoredPrograms catalog;

  LoggedStatements(LogContext context, BinlogTables captured, @Nullable LogPosition stored) {
    this.context = context;
    this.captured = captured;
    if (stored != null && stored.offset().get(UNCONFIRMED) instanceof String kept) {
      List<String> parts = List.of(kept.split("/", -1));
      unconfirmedUntil = parts.get(0);
      databases.addAll(parts.subList(1, parts.size()));
    }
  }

  /** A call of a function that writes is logged as a SELECT. */
  static boolean isWrite(String sql, List<String> tokens) {
    boolean createsTable =
        Statements.begins(tokens, "CREATE")
            && tokens.stream().limit(5).anyMatch("TABLE"::equalsIgnoreCase);
    return createsTable
        ? Statements.has(tokens, "SELECT") && SELECT.matcher(sql).find()
        : !tokens.isEmpty() && WRITE.matcher(tokens.get(0)).matches();
  }

  /** Empty if the catalog does not show what the statement can reach. */
  Optional<Set<TableName>> tablesReached(List<String> tokens, String database) {
    Set<TableName> reached = new LinkedHashSet<>(captured.mentionedBy(tokens, database));
    if (!reached.isEmpty() || isRdsHousekeeping(tokens)) {
      return Optional.of(reached);
    }
    if (catalog == null) {
      catalog = SourceSql.query(context, StoredPrograms::read);
    }
    Set<TableName> seen = new HashSet<>();
    Deque<StoredPrograms.Body> bodies = new ArrayDeque<>();
    bodies.add(new StoredPrograms.Body(database, tokens));
    boolean known = catalog.isComplete();
    while (!bodies.isEmpty()) {
      StoredPrograms.Body body = bodies.remove();
      known &= !body.tokens().isEmpty();
      reached.addAll(captured.mentionedBy(body.tokens(), body.database()));
      for (TableName name : body.names()) {
        if (catalog.has(name) && seen.add(name)) {
          bodies.addAll(catalog.bodiesOf(name));
          databases.add(name.schema());
        }
      }
    }
    unconfirmedUntil = catalog.order();
    return reached.isEmpty() && (!known || seen.isEmpty())
        ? Optional.empty()
        : Optional.of(reached);
  }

  /** Amazon RDS writes to tables of its own in this way every few minutes. */
  private static boolean isRdsHousekeeping(List<String> tokens) {
    return tokens.size() > 4
        && Statements.begins(tokens.subList(2, 4), "mysql", ".")
        && tokens.get(4).startsWith("rds_");
  }

  /** Takes each statement that is not a write, and says whether an earlier answer may be wrong. */
  boolean invalidatesAnswer(List<String> tokens, String database) {
    if (Stream.of("CREATE", "ALTER", "DROP", "RENAME")
        .anyMatch(verb -> Statements.begins(tokens, verb))) {
      catalog = null;
    }
    return Stream.concat(Stream.of(database), tokens.stream())
            .anyMatch(name -> databases.contains(name.toLowerCase(Locale.ROOT)))
        && REMOVES.matcher(String.join(" ", tokens)).matches();
  }

  void describe(String order, Map<String, Object> offset) {
    if (order.compareTo(unconfirmedUntil) >= 0) {
      databases.clear();
    } else if (!databases.isEmpty()) {
      offset.put(UNCONFIRMED, unconfirmedUntil + "/" + String.join("/", databases));
    }
  }
}
