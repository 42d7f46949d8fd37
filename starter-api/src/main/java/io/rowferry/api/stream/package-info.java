/** Streams of changes: their documents in the store, their workflows, and their routes. */
@NullMarked
package io.rowferry.api.stream;

import org.jspecify.annotations.NullMarked;
