/** What all the tasks of a running stream share: its context, its status and its threads. */
@NullMarked
package io.rowferry.activities.stream;

import org.jspecify.annotations.NullMarked;
