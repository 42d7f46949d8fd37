/** The entrance to the steps: {@link io.rowferry.activities.ReplicationEngine}. */
@NullMarked
package io.rowferry.activities;

import org.jspecify.annotations.NullMarked;
