package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Parsed;

/** A check constraint. Its name is empty if it has none, and may occur twice in one table. */
public record SchemaCheck(String name, Parsed<Expression> condition) {}
