/** Runs a job through the API, and follows it. */
@NullMarked
package io.rowferry.cli.submit;

import org.jspecify.annotations.NullMarked;
