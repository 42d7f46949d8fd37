/** The applier, which writes a stream's changes to its replica. It works with any transport. */
@NullMarked
package io.rowferry.activities.stream.apply;

import org.jspecify.annotations.NullMarked;
