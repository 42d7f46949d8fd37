package io.rowferry.connectors.schema;

import java.util.List;

/**
 * Everything that a source database contains, apart from its rows.
 *
 * @param defaultSchema the schema in which an application's unqualified names are found
 * @param notes sentences about what differs on any other engine, for the database as a whole
 */
public record DatabaseSchema(
    String defaultSchema,
    List<SchemaTable> tables,
    List<SchemaSequence> sequences,
    List<OtherObject> others,
    List<String> notes) {}
