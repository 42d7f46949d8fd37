package io.rowferry.activities.verify;

import io.rowferry.activities.digest.HashedRow;

/**
 * Receives each row that differs. {@code duplicateKey} means that both sides have the row's key and
 * one of them has it more than once.
 */
public interface DifferenceListener {
  /** The row has a value that the sink cannot hold. */
  void refused(HashedRow source);

  void missing(HashedRow source, boolean duplicateKey);

  void extra(HashedRow sink, boolean duplicateKey);

  void changed(HashedRow source, HashedRow sink);
}
