/**
 * Helpers for tests that run real copies: {@link io.rowferry.testkit.Copy} runs a job, and {@link
 * io.rowferry.testkit.Db} sets up and reads a SQL database. Each store's module supplies its own
 * {@link io.rowferry.testkit.TestDialect}.
 */
@NullMarked
package io.rowferry.testkit;

import org.jspecify.annotations.NullMarked;
