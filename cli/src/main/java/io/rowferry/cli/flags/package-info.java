/** Builds a job from flags and job files, using the job's own declarations. */
@NullMarked
package io.rowferry.cli.flags;

import org.jspecify.annotations.NullMarked;
