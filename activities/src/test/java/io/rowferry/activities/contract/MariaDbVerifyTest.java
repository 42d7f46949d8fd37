package io.rowferry.activities.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.testing.Copy;
import io.rowferry.activities.testing.Db;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MariaDbVerifyTest extends RepairContract {
  MariaDbVerifyTest() {
    super(Db.Flavor.MARIADB);
  }

  @Override
  @Nullable List<String> auditTrigger() {
    return null;
  }

  @Test
  void anAddressIsComparedAsTheSinkSpellsIt() {
    Db source =
        Db.Flavor.SQLITE
            .create()
            .run(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT)",
                "INSERT INTO t VALUES (1, '2001:0DB8:0:0:0:0:0:1'), (2, '::1')");
    sink.run("CREATE TABLE t (id int PRIMARY KEY, a inet6)");
    Copy copy = Copy.of(source, sink, "t");
    copy.run();
    sink.run("UPDATE t SET a = '::2' WHERE id = 2");

    assertThat(differences(copy.verify())).containsExactly("t CHANGED id=2 [a]");
  }
}
