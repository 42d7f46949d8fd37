package io.rowferry.api.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TemporalWaitsTest {

  private final AtomicLong clock = new AtomicLong();
  private final TemporalWaits waits = new TemporalWaits(clock::get);

  @Test
  void thereIsABacklogOnlyWhileASlowRequestWaits() {
    assertThat(waits.during(() -> isBackloggedAfter(5))).isFalse();
    assertThat(waits.during(() -> isBackloggedAfter(100))).isTrue();
    assertThat(isBackloggedAfter(100)).isFalse();
  }

  @Test
  void aFailedRequestLeavesNoBacklog() {
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                waits.during(
                    () -> {
                      throw new IllegalStateException();
                    }));
    assertThat(isBackloggedAfter(100)).isFalse();
  }

  private boolean isBackloggedAfter(long millis) {
    clock.addAndGet(Duration.ofMillis(millis).toNanos());
    return waits.isBacklogged();
  }
}
