package io.rowferry.activities.contract;

/**
 * What every store with tables and transactions promises. A test's {@code fNN} prefix names its
 * kind of fault.
 */
interface Contract
    extends ValueContract,
        DateContract,
        RefusalContract,
        SchemaContract,
        SelectionContract,
        ManyTablesContract,
        ChunkContract,
        ModeContract,
        ReplaceContract,
        IncrementalContract,
        TransformContract,
        CrashContract,
        RandomTablesContract {}
