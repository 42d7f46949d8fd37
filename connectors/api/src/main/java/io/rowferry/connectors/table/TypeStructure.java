package io.rowferry.connectors.table;

/**
 * What a user-defined type is made of.
 *
 * @param description equal for two types that hold the same values
 * @param rounds whether some part reads a text by dropping what it has no room for
 */
public record TypeStructure(String description, boolean rounds) {}
