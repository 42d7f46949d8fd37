/** Runs a replication's steps on this JVM's threads, with no server. */
@NullMarked
package io.rowferry.activities.local;

import org.jspecify.annotations.NullMarked;
