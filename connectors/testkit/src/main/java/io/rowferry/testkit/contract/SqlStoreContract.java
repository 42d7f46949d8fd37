package io.rowferry.testkit.contract;

/** The behaviour that every store with tables and transactions must have. */
public interface SqlStoreContract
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
