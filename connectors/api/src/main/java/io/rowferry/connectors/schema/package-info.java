/**
 * A schema in terms that no engine owns. A source store reads its catalog into this model, and a
 * target store writes its DDL from it.
 */
@NullMarked
package io.rowferry.connectors.schema;

import org.jspecify.annotations.NullMarked;
