/** Questions about a store that only a worker can answer. None writes anything. */
@NullMarked
package io.rowferry.workflows.inspect;

import org.jspecify.annotations.NullMarked;
