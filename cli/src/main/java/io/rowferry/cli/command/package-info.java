/** What every subcommand works with: its output, its failures, and the stop signal. */
@NullMarked
package io.rowferry.cli.command;

import org.jspecify.annotations.NullMarked;
