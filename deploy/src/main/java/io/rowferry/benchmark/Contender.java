package io.rowferry.benchmark;

import java.util.function.Supplier;

/**
 * One way to make a scenario's copy.
 *
 * @param warm whether it stays running between copies, and so gets one untimed copy first
 */
record Contender(String name, boolean warm, Supplier<Usage> copy) {}
