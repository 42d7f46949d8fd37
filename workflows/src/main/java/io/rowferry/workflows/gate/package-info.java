/** Shares a database's cap on connections among the runs that use it. */
@NullMarked
package io.rowferry.workflows.gate;

import org.jspecify.annotations.NullMarked;
