/**
 * SQL expressions and queries as a typed syntax tree that belongs to no engine. The source store
 * reads its own SQL into the tree, and the target store writes its own SQL from it.
 */
@NullMarked
package io.rowferry.connectors.expression;

import org.jspecify.annotations.NullMarked;
