package io.rowferry.workflows.gate;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Grants reservations in order of arrival, and shares the rest evenly among extra chunks. */
final class ConnectionAllocator {
  private ConnectionAllocator() {}

  /**
   * Returns a claim whose grant should change now, with the new grant. All claims together never
   * hold more than the limit.
   */
  static Optional<Claim> next(List<Claim> claims) {
    // Only the first waiting reservation counts: a lower limit behind it could block it for ever.
    Optional<Claim> first =
        claims.stream().filter(ConnectionAllocator::isWaitingReservation).findFirst();
    int cap =
        Stream.concat(first.stream(), claims.stream().filter(claim -> !isWaitingReservation(claim)))
            .mapToInt(Claim::cap)
            .min()
            .orElse(0);
    int free = cap - claims.stream().mapToInt(Claim::held).sum();
    int[] targets = targets(claims, cap);
    for (int i = 0; i < targets.length; i++) {
      Claim claim = claims.get(i);
      int grant = Math.min(targets[i], claim.held() + Math.max(0, free));
      // Skip a claim that has not confirmed its last reduction, so that confirmations are
      // unambiguous.
      if (claim.held() == claim.granted()
          && grant != claim.granted()
          && (!claim.seat() || grant == claim.wanted())) {
        return Optional.of(claim.with(grant, Math.max(grant, claim.held())));
      }
    }
    return Optional.empty();
  }

  private static int[] targets(List<Claim> claims, int cap) {
    int[] targets = claims.stream().mapToInt(claim -> claim.seat() ? claim.granted() : 0).toArray();
    int remaining = cap - IntStream.of(targets).sum();
    for (int i = 0; i < targets.length; i++) {
      if (isWaitingReservation(claims.get(i))) {
        targets[i] = claims.get(i).wanted() <= remaining ? claims.get(i).wanted() : 0;
        remaining -= targets[i];
        break;
      }
    }
    for (int before = -1; remaining > 0 && remaining != before; ) {
      before = remaining;
      for (int i = 0; i < targets.length && remaining > 0; i++) {
        if (!claims.get(i).seat() && targets[i] < claims.get(i).wanted()) {
          targets[i]++;
          remaining--;
        }
      }
    }
    return targets;
  }

  private static boolean isWaitingReservation(Claim claim) {
    return claim.seat() && claim.granted() == 0;
  }
}
