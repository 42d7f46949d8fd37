/** Reads a source's rows to find what a migration's target would refuse. It changes nothing. */
@NullMarked
package io.rowferry.activities.assessment;

import org.jspecify.annotations.NullMarked;
