/** The {@code rowferry} command: picks a subcommand and turns its failure into a message. */
@NullMarked
package io.rowferry.cli;

import org.jspecify.annotations.NullMarked;
