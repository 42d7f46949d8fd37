package io.rowferry.activities.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.testing.Copy;
import io.rowferry.activities.testing.Db;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MySqlVerifyTest extends RepairContract {
  MySqlVerifyTest() {
    super(Db.Flavor.MYSQL);
  }

  @Override
  @Nullable List<String> auditTrigger() {
    return null;
  }

  @Test
  void valuesAreComparedAsTheSinksTypesKeepThem() {
    Db source =
        Db.Flavor.SQLITE
            .create()
            .run(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, j TEXT, f TEXT, z TEXT, c TEXT)",
                "INSERT INTO t VALUES (1, '{\"bb\":1.50,\"a\":[1,2]}', '1.15', '007', 'a'), (2, '[1,2]', '8.29', '0', 'b')");
    sink.run(
        "CREATE TABLE t (id int PRIMARY KEY, j json, f double(7,2), z int(5) zerofill, c char(4))");
    Copy copy = Copy.of(source, sink, "t");
    copy.run();
    assertThat(differences(copy.verify())).isEmpty();

    sink.run("UPDATE t SET j = '[2,1]', f = 8.3 WHERE id = 2");
    source.run("UPDATE t SET c = 'a ' WHERE id = 1");
    assertThat(differences(copy.verify()))
        .containsExactly("t CHANGED id=2 [j, f]", "t REFUSED id=1 [c]");
  }
}
