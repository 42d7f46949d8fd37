package io.rowferry.connectors.table;

/**
 * The structure of a user-defined type.
 *
 * @param description equal for two types that hold the same values
 * @param rounds whether some part silently rounds or truncates the text that it is given
 */
public record TypeStructure(String description, boolean rounds) {}
