/** The trail of who did what. */
@NullMarked
package io.rowferry.api.audit;

import org.jspecify.annotations.NullMarked;
