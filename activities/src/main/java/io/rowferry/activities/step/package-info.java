/** What every step works with: its attempt and its connections. */
@NullMarked
package io.rowferry.activities.step;

import org.jspecify.annotations.NullMarked;
