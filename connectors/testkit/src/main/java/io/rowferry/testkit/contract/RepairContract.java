package io.rowferry.testkit.contract;

import static io.rowferry.testkit.StoreFeature.TRIGGER_SUPPRESSION;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.step.Attempt;
import io.rowferry.testkit.Copy;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.verify.Repair;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Adds the tests of what a repair must leave unchanged in the sink. */
public abstract class RepairContract extends VerifyContract {

  @Test
  @Essential
  void aRepairKeepsToTheFilterAndTheMasks() {
    Copy copy =
        Copy.of(people(10), sink, "people")
            .with("source.where", "score <= 5")
            .with("transforms", List.of("name=hash"))
            .with("hashKey", "k")
            .with("keyColumns", List.of("name"));
    copy.run();
    sink.run("INSERT INTO people VALUES (90, 'outside', 90)");
    List<String> before = sink.all("people");

    sink.run("UPDATE people SET name = 'name 2' WHERE id = 2");
    VerificationResult result = copy.with("repair", true).verify();

    assertThat(differences(result))
        .hasSize(2)
        .contains("people EXTRA name=(masked) []")
        .noneMatch(line -> line.contains("name 2"));
    assertThat(sink.all("people")).isEqualTo(before);
  }

  @Test
  void aRepairDoesNotOverwriteARowOutsideTheFilterThatHasAMissingKey() {
    sink.run(PEOPLE, "INSERT INTO people VALUES (1, 'theirs', 90), (2, 'wrong', 2)");
    Copy copy =
        Copy.of(people(2), sink, "people").with("source.where", "score <= 5").with("repair", true);

    assertThatThrownBy(copy::verify).hasMessageContaining("outside the job's filter");
    assertThat(sink.all("people")).containsExactly("1|theirs|90", "2|wrong|2");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void aRepairDeletesNothingWhereTheFilterMeansNothingInTheSink() {
    Copy copy =
        Copy.of(people(9), sink, "people")
            .with("source.where", "score <= 2")
            .with("transforms", List.of("score=drop"));
    copy.run();
    sink.run("INSERT INTO people VALUES (7, 'whose')");

    VerificationResult result = copy.with("repair", true).verify();

    assertThat(result.equal()).isFalse();
    assertThat(requireNonNull(result.repair()).warnings())
        .singleElement()
        .asString()
        .contains("--sink-where");
    assertThat(repaired(copy.with("sink.where", "1=1"))).containsExactly(0L, 0L, 1L);
  }

  @Test
  void aRepairThatWouldOrphanARowOutsideTheJobChangesNothing() {
    sink.run(
        PEOPLE,
        "CREATE TABLE pets (owner int, FOREIGN KEY (owner) REFERENCES people (id) ON DELETE CASCADE)",
        "INSERT INTO people VALUES (1, 'wrong', 1), (7, 'extra', 7)",
        "INSERT INTO pets VALUES (7)");

    assertThatThrownBy(Copy.of(people(1), sink, "people").with("repair", true)::verify)
        .hasMessageContaining("foreign key");
    assertThat(sink.all("people")).containsExactly("1|wrong|1", "7|extra|7");
    assertThat(sink.all("pets")).containsExactly("7");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void aRepairSuppressesTriggersOrWarns() {
    assumeTrue(dialect().hasTriggers());
    sink.run(PEOPLE, "CREATE TABLE audit (id int)");
    sink.logInserts("people", "audit");
    boolean fires = !supports(TRIGGER_SUPPRESSION);

    Repair repair =
        requireNonNull(Copy.of(people(1), sink, "people").with("repair", true).verify().repair());
    sink.run("INSERT INTO people VALUES (2, 'by hand', 2)");

    assertThat(sink.all("audit")).isEqualTo(fires ? List.of("1", "2") : List.of("2"));
    assertThat(repair.warnings()).hasSize(fires ? 1 : 0);
  }

  @Test
  void aRepairIsRefusedWhileARunOwnsTheTable() {
    Copy copy = Copy.of(people(3), sink, "people");
    sink.run(PEOPLE);
    Run run = new Run("busy", copy.job());
    Attempt holder = new Attempt();
    try (ReplicationEngine engine = Copy.engine()) {
      engine.steps(new Attempt()).analyse(run);
      CompletableFuture<Void> held =
          CompletableFuture.runAsync(
              () -> engine.steps(holder).hold(run), work -> new Thread(work).start());
      try {
        assertThatThrownBy(copy.with("repair", true)::verify)
            .hasMessageContaining("Run busy is writing");
      } finally {
        holder.cancel();
        held.exceptionally(cancelled -> null).join();
      }
    }
    assertThat(sink.all("people")).isEmpty();
  }
}
