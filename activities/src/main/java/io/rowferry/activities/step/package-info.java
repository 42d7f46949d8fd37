/** What every step uses: its attempt, its connections and the translation of its errors. */
@NullMarked
package io.rowferry.activities.step;

import org.jspecify.annotations.NullMarked;
