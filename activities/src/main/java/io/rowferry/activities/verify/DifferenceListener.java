package io.rowferry.activities.verify;

import io.rowferry.activities.digest.HashedRow;

/**
 * Hears of each row that differs. A row is {@code duplicateKey} if the other side has its key too,
 * and one of them has it more than once.
 */
public interface DifferenceListener {
  /** The sink cannot hold the row, whatever it has under that key. */
  void refused(HashedRow source);

  void missing(HashedRow source, boolean duplicateKey);

  void extra(HashedRow sink, boolean duplicateKey);

  void changed(HashedRow source, HashedRow sink);
}
