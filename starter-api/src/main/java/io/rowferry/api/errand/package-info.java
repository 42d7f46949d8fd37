/** Short workflows for which a request waits. */
@NullMarked
package io.rowferry.api.errand;

import org.jspecify.annotations.NullMarked;
