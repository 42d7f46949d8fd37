/** Read-only workflows by which the API asks a worker about a store. */
@NullMarked
package io.rowferry.workflows.inspect;

import org.jspecify.annotations.NullMarked;
