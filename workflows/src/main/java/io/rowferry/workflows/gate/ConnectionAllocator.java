package io.rowferry.workflows.gate;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Seats go in the order of their claims, and what they leave is dealt evenly for further chunks.
 */
final class ConnectionAllocator {
  private ConnectionAllocator() {}

  /**
   * Some claim whose grant is to change now, as it then is. Together they never hold more than the
   * cap.
   */
  static Optional<Claim> next(List<Claim> claims) {
    // Of the waiting seats only the first counts, or a lower cap behind it could keep it out for
    // ever.
    Optional<Claim> first = claims.stream().filter(ConnectionAllocator::waits).findFirst();
    int cap =
        Stream.concat(first.stream(), claims.stream().filter(claim -> !waits(claim)))
            .mapToInt(Claim::cap)
            .min()
            .orElse(0);
    int free = cap - claims.stream().mapToInt(Claim::held).sum();
    int[] due = due(claims, cap);
    for (int i = 0; i < due.length; i++) {
      Claim claim = claims.get(i);
      int grant = Math.min(due[i], claim.held() + Math.max(0, free));
      // One that is still coming down is left alone, so that its answer has one meaning.
      if (claim.held() == claim.granted()
          && grant != claim.granted()
          && (!claim.seat() || grant == claim.wanted())) {
        return Optional.of(claim.with(grant, Math.max(grant, claim.held())));
      }
    }
    return Optional.empty();
  }

  private static int[] due(List<Claim> claims, int cap) {
    int[] due = claims.stream().mapToInt(claim -> claim.seat() ? claim.granted() : 0).toArray();
    int room = cap - IntStream.of(due).sum();
    for (int i = 0; i < due.length; i++) {
      if (waits(claims.get(i))) {
        due[i] = claims.get(i).wanted() <= room ? claims.get(i).wanted() : 0;
        room -= due[i];
        break;
      }
    }
    for (int before = -1; room > 0 && room != before; ) {
      before = room;
      for (int i = 0; i < due.length && room > 0; i++) {
        if (!claims.get(i).seat() && due[i] < claims.get(i).wanted()) {
          due[i]++;
          room--;
        }
      }
    }
    return due;
  }

  private static boolean waits(Claim claim) {
    return claim.seat() && claim.granted() == 0;
  }
}
