/** Enforces a database's connection limit across all the runs that use it. */
@NullMarked
package io.rowferry.workflows.gate;

import org.jspecify.annotations.NullMarked;
