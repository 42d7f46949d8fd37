/** A migration's document, the order of its steps, and its report. */
@NullMarked
package io.rowferry.workflows.migration;

import org.jspecify.annotations.NullMarked;
