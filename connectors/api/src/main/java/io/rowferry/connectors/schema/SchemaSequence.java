package io.rowferry.connectors.schema;

import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;

/** A sequence that belongs to no column. Its position is not a part of the schema. */
public record SchemaSequence(
    TableName name,
    BigInteger start,
    long increment,
    BigInteger minimum,
    BigInteger maximum,
    boolean cycles) {}
