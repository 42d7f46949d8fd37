package io.rowferry.workflows.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.workflows.job.ConnectionLimit;
import io.rowferry.workflows.job.JobDocuments;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectionAllocatorTest {
  private final Map<String, Claim> claims = new LinkedHashMap<>();

  @Test
  void aNewRunIsSeatedOnceAWideOneHasComeDown() {
    add("large", true, 4, 12);
    add("wide", false, 14, 12);
    assertThat(settle()).containsExactly(4, 8);

    add("small", true, 4, 12);
    assertThat(settle()).containsExactly(4, 4, 0);

    comeDown("wide");
    assertThat(settle()).containsExactly(4, 4, 4);

    claims.remove("small");
    assertThat(settle()).containsExactly(4, 8);
  }

  @Test
  void whateverComesAndGoesTheCapHoldsAndEverySeatIsReached() {
    Random random = new Random(7);
    for (int step = 0; step < 5000; step++) {
      String id = "c" + random.nextInt(12);
      switch (random.nextInt(3)) {
        case 0 -> {
          boolean seat = random.nextBoolean();
          add(id, seat, seat ? 4 << random.nextInt(2) : 1 + random.nextInt(30), 20);
        }
        case 1 -> comeDown(id);
        default -> claims.remove(id);
      }
      settle();
      assertThat(claims.values().stream().mapToInt(Claim::held).sum()).isLessThanOrEqualTo(20);
    }
    while (claims.values().stream().anyMatch(Claim::seat)) {
      for (int round = 0; round < 3; round++) {
        List.copyOf(claims.keySet()).forEach(this::comeDown);
        settle();
      }
      assertThat(
              claims.values().removeIf(claim -> claim.seat() && claim.granted() == claim.wanted()))
          .isTrue();
    }
  }

  @Test
  void aLowerCapFurtherBackDoesNotKeepASeatOut() {
    add("both ends", true, 8, 8);
    add("narrow", true, 4, 4);
    assertThat(settle()).containsExactly(8, 0);

    claims.remove("both ends");
    assertThat(settle()).containsExactly(4);
  }

  @Test
  void accountsAndSettingsDoNotTellDatabasesApart() {
    assertThat(
            Stream.of(
                    "mongodb://reader:x@h/db?tls=true",
                    "mongodb://h/db",
                    "jdbc:sqlserver://h;user=a;databaseName=db;encrypt=true",
                    "jdbc:sqlserver://h;databaseName=db")
                .map(
                    url ->
                        ConnectionLimit.of(
                                JobDocuments.parse(
                                    "{\"source\": {\"connect\": \"%s\", \"table\": \"t\", \"maxConnections\": 4}, \"sink\": {\"connect\": \"jdbc:sqlite:x\"}}"
                                        .formatted(url)))
                            .get(0)
                            .database())
                .distinct())
        .containsExactly("mongodb://h/db", "sqlserver://h;databaseName=db");
  }

  private void add(String id, boolean seat, int wanted, int cap) {
    claims.putIfAbsent(id, new Claim(id, "", "", cap, seat, wanted, 0, 0));
  }

  private void comeDown(String id) {
    claims.computeIfPresent(id, (key, claim) -> claim.with(claim.granted(), claim.granted()));
  }

  private List<Integer> settle() {
    for (Optional<Claim> next = next(); next.isPresent(); next = next()) {
      claims.put(next.get().id(), next.get());
    }
    return claims.values().stream().map(Claim::granted).toList();
  }

  private Optional<Claim> next() {
    return ConnectionAllocator.next(List.copyOf(claims.values()));
  }
}
