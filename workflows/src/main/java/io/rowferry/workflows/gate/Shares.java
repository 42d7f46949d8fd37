package io.rowferry.workflows.gate;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Seats go in the order of their claims, and what they leave is dealt evenly for further chunks.
 */
final class Shares {
  private Shares() {}

  /**
   * Some claim whose grant is to change now, as it then is. Together they never hold more than the
   * cap.
   */
  static Optional<Claim> next(List<Claim> claims) {
    int cap = claims.stream().mapToInt(Claim::cap).min().orElse(0);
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
      if (claims.get(i).seat() && due[i] == 0) {
        if (claims.get(i).wanted() > room) {
          break;
        }
        due[i] = claims.get(i).wanted();
        room -= due[i];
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
}
