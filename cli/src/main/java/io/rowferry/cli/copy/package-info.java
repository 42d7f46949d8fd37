/** The subcommands that work on databases in this process. */
@NullMarked
package io.rowferry.cli.copy;

import org.jspecify.annotations.NullMarked;
