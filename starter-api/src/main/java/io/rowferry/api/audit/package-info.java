/** The audit log. */
@NullMarked
package io.rowferry.api.audit;

import org.jspecify.annotations.NullMarked;
