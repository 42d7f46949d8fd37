package io.rowferry.connectors.sqlserver.standin;

import io.rowferry.connectors.table.TableName;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import org.h2.Driver;
import org.jspecify.annotations.Nullable;

/** One database. H2 holds its rows, and this class holds the definitions that H2 cannot. */
final class StandInCatalog {
  final String name;
  final List<Relation> relations = new CopyOnWriteArrayList<>();
  final List<Key> keys = new CopyOnWriteArrayList<>();
  final Set<String> schemas = new CopyOnWriteArraySet<>(List.of("dbo"));
  final List<TdsSession> sessions = new CopyOnWriteArrayList<>();
  final Set<String> receivedBatches = Collections.synchronizedSet(new LinkedHashSet<>());
  final ApplicationLocks locks = new ApplicationLocks();
  volatile boolean allowsSnapshots;
  volatile @Nullable String availabilityId;

  /** A table, a view or a sequence, by its type in {@code sys.objects}. */
  static final class Relation {
    final int id = SqlServerStandIn.IDS.incrementAndGet();
    final TableName name;
    final String type;
    final String definition;
    final List<Field> fields = new CopyOnWriteArrayList<>();
    final List<Idx> indexes = new CopyOnWriteArrayList<>();
    final List<Part> checks = new CopyOnWriteArrayList<>();
    final List<Part> triggers = new CopyOnWriteArrayList<>();

    /** The names of its disabled indexes and triggers. */
    final Set<String> disabled = ConcurrentHashMap.newKeySet();

    final Set<String> masked = ConcurrentHashMap.newKeySet();

    volatile long analysedRows = -1;
    volatile @Nullable String reseeded;

    /** If the table has a security policy, its row count including the hidden rows. */
    volatile long unfilteredRows;

    Relation(TableName name, String type, String definition) {
      this.name = name;
      this.type = type;
      this.definition = definition;
    }

    String inH2() {
      return TransactSqlBatch.quote(name.schema()) + "." + TransactSqlBatch.quote(name.name());
    }

    int columnId(String column) {
      return fields.stream().map(Field::name).toList().indexOf(column) + 1;
    }

    Field field(String column) {
      return fields.stream()
          .filter(field -> field.name().equals(column))
          .findFirst()
          .orElseThrow(() -> new TdsError(207, "Invalid column name '" + column + "'."));
    }

    Optional<Field> identity() {
      return fields.stream().filter(field -> field.seed() != null).findFirst();
    }
  }

  record Field(
      String name,
      TdsType type,
      boolean nullable,
      @Nullable String seed,
      @Nullable String step,
      @Nullable String computed,
      @Nullable String fallback) {
    Field notNull() {
      return new Field(name, type, false, seed, step, computed, fallback);
    }
  }

  record Idx(
      String name,
      boolean clustered,
      boolean unique,
      boolean primary,
      List<String> columns,
      List<String> descending,
      List<String> included,
      @Nullable String filter,
      String options) {}

  record Part(String name, String definition) {}

  record Key(
      int id,
      String name,
      Relation table,
      List<String> columns,
      Relation parent,
      List<String> parentColumns,
      String onDelete,
      boolean trusted) {}

  StandInCatalog(String name) {
    this.name = name;
    try (Connection connection = connect(";DB_CLOSE_DELAY=-1");
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE SCHEMA dbo");
      for (Method method : BuiltinFunctions.class.getMethods()) {
        if (method.getDeclaringClass() == BuiltinFunctions.class) {
          statement.execute(
              "CREATE ALIAS "
                  + BuiltinFunctions.alias(method.getName())
                  + " FOR '"
                  + BuiltinFunctions.class.getName()
                  + "."
                  + method.getName()
                  + "'");
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  Connection connect(String settings) throws SQLException {
    return new Driver()
        .connect(
            "jdbc:h2:mem:"
                + name
                + ";MODE=MSSQLServer;DATABASE_TO_UPPER=FALSE;NON_KEYWORDS=SECOND,VALUE;OPTIMIZE_REUSE_RESULTS=FALSE;QUERY_CACHE_SIZE=64"
                + settings,
            new Properties());
  }

  Optional<Relation> find(TableName wanted) {
    return relations.stream().filter(relation -> relation.name.equals(wanted)).findFirst();
  }

  Optional<Relation> find(@Nullable Integer id) {
    return relations.stream().filter(relation -> id != null && relation.id == id).findFirst();
  }

  Relation get(TableName wanted) {
    return find(wanted)
        .orElseThrow(() -> new TdsError(208, "Invalid object name '" + wanted + "'."));
  }
}
