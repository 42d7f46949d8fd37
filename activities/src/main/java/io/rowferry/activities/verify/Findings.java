package io.rowferry.activities.verify;

import io.rowferry.activities.digest.Suspect;

/**
 * Hears of each row that differs. A row is {@code entangled} if the other side has its key too, and
 * one of them has it more than once.
 */
public interface Findings {
  /** The sink cannot hold the row, whatever it has under that key. */
  void refused(Suspect source);

  void missing(Suspect source, boolean entangled);

  void extra(Suspect sink, boolean entangled);

  void changed(Suspect source, Suspect sink);
}
