/** Short workflows for which a request waits. */
@NullMarked
package io.rowferry.api.worker;

import org.jspecify.annotations.NullMarked;
