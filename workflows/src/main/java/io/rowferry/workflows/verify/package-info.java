/**
 * What a verification finds. It is small enough for a workflow's history, and holds keys but no
 * other value of any row.
 */
@NullMarked
package io.rowferry.workflows.verify;

import org.jspecify.annotations.NullMarked;
