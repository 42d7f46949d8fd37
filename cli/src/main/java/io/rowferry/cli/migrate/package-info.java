/** The commands that assess and migrate a whole database in this process. */
@NullMarked
package io.rowferry.cli.migrate;

import org.jspecify.annotations.NullMarked;
