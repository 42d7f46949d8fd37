/**
 * The job document: what a user asks for. Each setting is declared once, by a {@link
 * io.rowferry.workflows.job.Setting}.
 */
@NullMarked
package io.rowferry.workflows.job;

import org.jspecify.annotations.NullMarked;
