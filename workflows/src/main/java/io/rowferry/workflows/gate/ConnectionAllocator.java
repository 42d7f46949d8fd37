package io.rowferry.workflows.gate;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Grants reservations in order of arrival, and shares the rest evenly among extra chunks. */
final class ConnectionAllocator {
  private ConnectionAllocator() {}

  /**
 * Returns a claim whose grant should change now, with the new grant. All claims together never hold more than the limit.
 */
  static Optional<Claim> next(List<Claim> claims) {
    // Only the first waiting reservation counts: a lower limit behind it could block it for ever.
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
      // Skip a claim that has not confirmed its last reduction, so that confirmations are unambiguous.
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
