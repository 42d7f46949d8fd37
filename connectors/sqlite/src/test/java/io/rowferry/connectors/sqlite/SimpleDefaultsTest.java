package io.rowferry.connectors.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.sql.translation.SqlReader;
import io.rowferry.connectors.table.TableName;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** A copy of ordinary tables must not spend its start on loading the SQL parser. */
class SimpleDefaultsTest {
  @Test
  @SuppressWarnings("unchecked")
  void constantsAndTheCurrentTimeAreReadWithoutTheParser() throws Exception {
    List<URL> withoutParser = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.contains("jsqlparser")) {
        withoutParser.add(Path.of(entry).toUri().toURL());
      }
    }
    try (URLClassLoader loader =
        new URLClassLoader(
            withoutParser.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Predicate<String> reads =
          (Predicate<String>)
              loader.loadClass(DefaultReader.class.getName()).getConstructor().newInstance();

      assertThat(List.of("0", "(-1)", "'it''s'", "NULL", "TRUE", "CURRENT_TIMESTAMP"))
          .allMatch(reads);
      assertThatThrownBy(() -> reads.test("1 + 1")).isInstanceOf(NoClassDefFoundError.class);
    }
  }

  /** Runs inside the class loader that lacks the parser. */
  public static final class DefaultReader implements Predicate<String> {
    @Override
    public boolean test(String sql) {
      return new SqlReader(() -> new SqliteRules(column -> 0))
              .readValue(sql, new Relation(new TableName("", "t"), List.of()), ExpressionType.TEXT)
              .tree()
          != null;
    }
  }
}
