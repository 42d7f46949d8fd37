/** A stream of changes: its document, its workflows and what they report. */
@NullMarked
package io.rowferry.workflows.stream;

import org.jspecify.annotations.NullMarked;
