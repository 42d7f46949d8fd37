/**
 * Base classes and helpers shared by all SQL connectors. Each connector adds only what differs for
 * its engine.
 */
@NullMarked
package io.rowferry.connectors.sql;

import org.jspecify.annotations.NullMarked;
