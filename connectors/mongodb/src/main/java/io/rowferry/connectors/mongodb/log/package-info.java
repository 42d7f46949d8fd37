/** Reads MongoDB's changes from a change stream. */
@NullMarked
package io.rowferry.connectors.mongodb.log;

import org.jspecify.annotations.NullMarked;
