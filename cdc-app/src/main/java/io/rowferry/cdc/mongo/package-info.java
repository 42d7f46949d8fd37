/** MongoDB's change streams. */
@NullMarked
package io.rowferry.cdc.mongo;

import org.jspecify.annotations.NullMarked;
