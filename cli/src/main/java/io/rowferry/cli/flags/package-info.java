/** From flags and job files to a job, driven by the job's own declarations. */
@NullMarked
package io.rowferry.cli.flags;

import org.jspecify.annotations.NullMarked;
