/**
 * What SQL engines share in reading SQL into the typed syntax tree and writing it out again. A
 * store supplies its {@link io.rowferry.connectors.sql.translation.SourceRules} for reading and its
 * {@link io.rowferry.connectors.sql.translation.ExpressionRenderer} for writing.
 */
@NullMarked
package io.rowferry.connectors.sql.translation;

import org.jspecify.annotations.NullMarked;
