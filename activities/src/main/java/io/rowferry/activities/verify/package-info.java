/** Compares a job's source and sink, using only source sessions. */
@NullMarked
package io.rowferry.activities.verify;

import org.jspecify.annotations.NullMarked;
