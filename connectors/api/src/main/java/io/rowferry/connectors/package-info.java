/**
 * The interfaces that every store implements. Each store is a module of its own, which lists its
 * {@link io.rowferry.connectors.Connector} in a service file.
 */
@NullMarked
package io.rowferry.connectors;

import org.jspecify.annotations.NullMarked;
