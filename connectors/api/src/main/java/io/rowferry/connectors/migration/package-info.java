/**
 * The plan of a migration, in terms that no engine owns, and the capabilities that make and run it.
 */
@NullMarked
package io.rowferry.connectors.migration;

import org.jspecify.annotations.NullMarked;
