/** A sample database, replicated and checked. */
@NullMarked
package io.rowferry.cli.demo;

import org.jspecify.annotations.NullMarked;
