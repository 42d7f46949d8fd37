package io.rowferry.connectors.iceberg;

import static io.rowferry.connectors.iceberg.TestWarehouse.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The changes that a stream makes, through the sink's own interfaces. */
class IcebergEditsTest {
  private static final Column ID = Column.neutral("id", ValueType.precise(Kind.INTEGER, 64), false);
  private static final Column V = Column.neutral("v", ValueType.of(Kind.TEXT), true);
  private static final List<Column> COLUMNS = List.of(ID, V);
  private static final LedgerStorage.Key POSITION = new LedgerStorage.Key("stream s", "lane", "0");

  private static final JournalLedgerStorage.Step STEP =
      new JournalLedgerStorage.Step("stream s", "lane0");

  /**
   * Makes random changes in 40 transactions, and passes on the rows that the table must then have.
   */
  static void churn(TestWarehouse lake, Consumer<List<String>> check) {
    Random random = new Random(22);
    Map<Integer, String> committed = new TreeMap<>();
    try (SinkSession sink = created(lake)) {
      RowEditor editor = sink.get(RowEditor.class);
      for (int round = 0; round < 40; round++) {
        Map<Integer, String> rows = new TreeMap<>(committed);
        for (int step = 0; step < 2; step++) {
          List<Integer> ids = random.ints(round == 0 ? 300 : 6, 0, 400).distinct().boxed().toList();
          String value = round + "." + step;
          List<Integer> present = ids.stream().filter(rows::containsKey).toList();
          int action = round == 0 ? 0 : random.nextInt(4);
          if (action < 2) {
            put(sink, ids.stream().map(id -> id + "|" + value).toArray(String[]::new));
            ids.forEach(id -> rows.put(id, value));
          } else if (action == 2) {
            editor.delete(
                T, List.of(ID), batch(ids.stream().map(String::valueOf).toArray(String[]::new)));
            ids.forEach(rows::remove);
          } else if (!present.isEmpty()) {
            editor.update(
                T,
                List.of(V),
                List.of(ID),
                batch(present.stream().map(id -> value + "|" + id).toArray(String[]::new)));
            present.forEach(id -> rows.put(id, value));
          }
        }
        if (round % 7 == 3) {
          sink.rollback();
        } else {
          sink.commit();
          committed = rows;
        }
        if (round % 13 == 0) {
          check.accept(
              committed.entrySet().stream()
                  .map(row -> row.getKey() + "|" + row.getValue())
                  .sorted()
                  .toList());
        }
      }
    }
  }

  @Test
  void compactionAndExpiryKeepALongStreamSmallAndRight() {
    TestWarehouse lake = TestWarehouse.create().with("keepSnapshotMinutes", "0");
    churn(lake, rows -> assertThat(lake.rows("t")).isEqualTo(rows));
    BaseTable table = lake.table("t");
    assertThat(table.snapshots()).hasSize(1);
    assertThat(table.newScan().planFiles())
        .hasSizeLessThan(14)
        .allSatisfy(task -> assertThat(task.deletes()).hasSizeLessThan(5));
    assertThat(lake.leftovers()).isEmpty();
  }

  /** A wrong bound would make other engines skip a file that has rows for their filter. */
  @Test
  void aFilterKeepsExactlyTheFilesThatMayHaveItsValue() {
    TestWarehouse lake = TestWarehouse.create();
    List<String> values = List.of("b", "c".repeat(17), "d" + "😀".repeat(1000), "é");
    try (SinkSession sink = created(lake)) {
      for (int id = 0; id < values.size(); id++) {
        put(sink, -id + "|" + values.get(id));
      }
      sink.commit();
    }
    TableScan scan = lake.table("t").newScan();
    for (int id = 0; id < values.size(); id++) {
      assertThat(scan.filter(Expressions.equal("v", values.get(id))).planFiles()).hasSize(1);
      assertThat(scan.filter(Expressions.equal("id", (long) -id)).planFiles()).hasSize(1);
    }
    assertThat(scan.filter(Expressions.isNull("v")).planFiles()).isEmpty();
  }

  @Test
  void aReadWhoseFilesHaveExpiredMayBeTriedAgain() {
    TestWarehouse lake = TestWarehouse.create().with("keepSnapshotMinutes", "0");
    try (SinkSession sink = created(lake);
        Store<SourceSession> store = IcebergStore.source(lake.address())) {
      put(sink, "1|a").commit();
      RowStream rows =
          store.session().read(Selection.of(T).withColumns(COLUMNS), ChunkPlan.EVERYTHING, 10);
      put(sink, "1|b").commit();

      assertThatThrownBy(rows::next)
          .isInstanceOfSatisfying(
              StoreException.class,
              e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.TRANSIENT));
    }
  }

  @Test
  void anUpdateOfSomeColumnsDoesNotUndoAnotherWritersChange() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      put(sink, "1|old").commit();
      RowEditor editor = sink.get(RowEditor.class);
      editor.update(T, List.of(ID), List.of(ID), batch("2|1"));
      lake.table("t")
          .newOverwrite()
          .overwriteByRowFilter(Expressions.alwaysTrue())
          .addFile(OtherWriter.file(lake, "1|theirs"))
          .commit();

      OtherWriter.append(lake, "3|added");
      sink.commit();
    }
    assertThat(lake.rows("t")).containsExactly("2|theirs", "3|added");
  }

  @Test
  void aStreamsChangesAreMadeAgainInTheirOrderAfterAnotherWritersCommit() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      put(sink, "1|a", "2|b", "3|c").commit();
      RowEditor editor = sink.get(RowEditor.class);
      put(sink, "4|first", "5|mine");
      put(sink, "4|second", "3|mine");
      editor.delete(T, List.of(ID), batch("6"));
      editor.update(T, List.of(ID), List.of(ID), batch("10|1", "20|2", "40|4"));
      OtherWriter.overwrite(lake, "1|theirs", "3|c", "3|twice", "5|theirs", "6|theirs", "7|theirs");
      sink.commit();
      assertThat(lake.rows("t"))
          .containsExactly("10|theirs", "3|mine", "40|second", "5|mine", "7|theirs");
      assertThat(lake.leftovers()).isEmpty();

      editor.fill(T, V, batch("filled"));
      editor.deleteOneEach(T, COLUMNS, batch("3|filled", "5|filled"));
      OtherWriter.overwrite(lake, "3|a", "3|b", "8|c");
      sink.commit();
    }
    assertThat(lake.rows("t")).containsExactly("3|filled", "8|filled");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void aFileThatCannotBeCompactedDoesNotStopACommit() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      for (int id = 0; id < 8; id++) {
        put(sink, id + "|a");
      }
      sink.commit();
      BaseTable table = lake.table("t");
      table
          .io()
          .deleteFile(
              table
                  .newScan()
                  .filter(Expressions.equal("id", 0L))
                  .planFiles()
                  .iterator()
                  .next()
                  .file()
                  .location());

      put(sink, "9|b").commit();
    }
    assertThat(lake.table("t").currentSnapshot().summary()).containsEntry("total-records", "9");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void expiryLeavesOtherWritersSnapshotsAndTaggedOnes() {
    TestWarehouse lake = TestWarehouse.create().with("keepSnapshotMinutes", "0");
    try (SinkSession sink = created(lake)) {
      put(sink, "1|tagged").commit();
      long tagged = lake.table("t").currentSnapshot().snapshotId();
      lake.table("t").manageSnapshots().createTag("audit", tagged).commit();
      OtherWriter.append(lake, "2|other");
      long others = lake.table("t").currentSnapshot().snapshotId();
      put(sink, "1|expired").commit();
      put(sink, "1|last").commit();
      assertThat(lake.table("t").snapshots())
          .extracting(Snapshot::snapshotId)
          .hasSize(3)
          .contains(tagged, others);
    }
    assertThat(lake.rows("t")).containsExactly("1|last", "2|other");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void anotherWritersCompactionAndAppendDuringACommitAreKept() throws IOException {
    try (TestRestCatalog rest =
            new TestRestCatalog(Map.of("warehouse", TestWarehouse.newFolder().toString()));
        SinkSession sink = created(rest.warehouse())) {
      TestWarehouse lake = rest.warehouse();
      put(sink, "1|a", "2|b", "3|c").commit();
      DataFile reversed = OtherWriter.file(lake, "3|c", "2|b", "1|a");
      DataFile added = OtherWriter.file(lake, "9|other");
      rest.beforeCommit =
          () -> {
            org.apache.iceberg.Table table = rest.backend().loadTable(Warehouse.identifier(T));
            table
                .newRewrite()
                .deleteFile(table.newScan().planFiles().iterator().next().file())
                .addFile(reversed)
                .commit();
            table.newAppend().appendFile(added).commit();
          };
      put(sink, "1|new").get(RowEditor.class).delete(T, List.of(ID), batch("2"));
      sink.commit();
      assertThat(lake.rows("t")).containsExactly("1|new", "3|c", "9|other");

      put(sink, "9|mine", "3|mine").commit();
      assertThat(lake.rows("t")).containsExactly("1|new", "3|mine", "9|mine");
      assertThat(lake.leftovers()).isEmpty();
    }
  }

  @Test
  void anEditThatWasDecidedBeforeACrashReachesTheTableOnce() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      put(sink, "1|a", "2|b").commit();
      Warehouse dying = lake.open();
      TableCache cache = new TableCache(() -> {});
      CommitLog log = new CommitLog(dying, name -> cache);
      JournalLedgerStorage records = dying.records();
      CommitLog.StoredCommit claim = log.claim(dying.load(T), lineage(sink), STEP, records);
      TableEdit edit = new TableEdit(cache.currentFiles(dying.load(T)), cache, claim.id());
      List<NestedField> key = edit.table().key();
      KeyHasher hasher = new KeyHasher(key);
      KeyHashes hashes = new KeyHashes();
      hasher.add(batch("1"), 0, hashes, 0);
      edit.delete(key, hashes, hasher);
      edit.insert(edit.table().schema().columns(), RowStream.of(batch("1|new")));
      CommitLog.StoredCommit decided = log.decide(claim, edit, Map.of(), records);
      records.commit();
      assertThat(lake.rows("t")).containsExactly("1|a", "2|b");

      sink.locks().enter("stream s", "lane0");
      assertThat(lake.rows("t")).containsExactly("1|new", "2|b");

      put(sink, "1|later").commit();
      // The first process was only frozen, and now goes on.
      log.complete(decided, edit.files());
      log.sweep(T);
    }
    assertThat(lake.rows("t")).containsExactly("1|later", "2|b");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void theNextSessionDeletesAnEditWhoseClaimIsGoneAndKeepsADecidedOne() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      Warehouse dying = lake.open();
      TableName other = new TableName("default", "other");
      dying.create(other, dying.load(T).schema(), dying.load(T).metadata().spec(), Map.of());
      TableCache cache = new TableCache(() -> {});
      CommitLog log = new CommitLog(dying, name -> cache);
      JournalLedgerStorage records = dying.records();
      CommitLog.StoredCommit claim =
          log.claim(dying.load(other), dying.load(other).metadata().uuid(), STEP, records);
      TableEdit edit = new TableEdit(cache.currentFiles(dying.load(other)), cache, claim.id());
      edit.insert(edit.table().schema().columns(), RowStream.of(batch("2|decided")));
      log.decide(claim, edit, Map.of(), records);
      records.commit();
      dying.io().write(dying.workFolder() + "/edit-0123abcd", out -> out.write(1));

      put(sink, "1|a").commit();
      assertThat(dying.io().names(dying.workFolder())).containsExactly("edit-" + claim.id());
      log.recover(other);
    }
    assertThat(lake.rows("other")).containsExactly("2|decided");
  }

  @Test
  void aLineageChangesWithEachWayOfLosingACommitAndWithNothingElse() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      Set<String> seen = new HashSet<>(Set.of(lineage(sink)));
      put(sink, "1|a").commit();
      long first = lake.table("t").currentSnapshot().snapshotId();
      put(sink, "2|b").commit();
      long second = lake.table("t").currentSnapshot().snapshotId();
      OtherWriter.append(lake, "3|other");
      lake.table("t").manageSnapshots().rollbackTo(second).commit();
      OtherWriter.append(lake, "4|other");
      lake.table("t").expireSnapshots().expireSnapshotId(second).commit();
      assertThat(lineage(sink)).as("after another writer's work").isIn(seen);

      put(sink, "5|lost").commit();
      long lost = lake.table("t").currentSnapshot().snapshotId();
      lake.table("t").manageSnapshots().setCurrentSnapshot(first).commit();
      OtherWriter.append(lake, "6|other");
      lake.table("t").expireSnapshots().expireSnapshotId(lost).cleanExpiredFiles(false).commit();
      assertThat(seen.add(lineage(sink))).as("a rollback whose traces have expired").isTrue();
      String afterRollback = lineage(sink);
      put(sink, "7|c").commit();
      assertThat(lineage(sink)).isEqualTo(afterRollback);

      put(sink, "8|lost").commit();
      lake.table("t")
          .io()
          .deleteFile(lake.table("t").operations().current().metadataFileLocation());
      String afterRestore = lineage(sink);
      assertThat(afterRestore).as("a return to an older metadata file").isNotIn(seen);
      put(sink, "9|d").commit();
      assertThat(lineage(sink)).isEqualTo(afterRestore);
    }
    assertThat(lake.rows("t")).containsExactly("1|a", "6|other", "7|c", "9|d");
  }

  @Test
  void noSnapshotHasAPositionThatCountsRowsWhichWereRolledBack() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      put(sink, "1|a").commit();
      long first = lake.table("t").currentSnapshot().snapshotId();
      put(sink, "2|b").commit();
      long second = lake.table("t").currentSnapshot().snapshotId();
      String intact = lineage(sink);

      put(sink, "3|open").records().put(POSITION, "3");
      lake.table("t").manageSnapshots().rollbackTo(first).commit();
      assertThatThrownBy(sink::commit).hasMessageContaining("rolled back");
      assertThat(sink.records().get(POSITION, LedgerStorage.Lock.NONE)).isEmpty();
      assertThat(lake.rows("t")).containsExactly("1|a");
      lake.table("t").manageSnapshots().setCurrentSnapshot(second).commit();
      assertThat(lineage(sink)).isEqualTo(intact);

      // A process decides an edit and dies, and the rollback comes before the recovery.
      Warehouse dying = lake.open();
      TableCache cache = new TableCache(() -> {});
      CommitLog log = new CommitLog(dying, name -> cache);
      JournalLedgerStorage records = dying.records();
      CommitLog.StoredCommit claim = log.claim(dying.load(T), intact, STEP, records);
      TableEdit edit = new TableEdit(cache.currentFiles(dying.load(T)), cache, claim.id());
      edit.insert(edit.table().schema().columns(), RowStream.of(batch("4|decided")));
      log.decide(claim, edit, Map.of("rowferry.position", "4"), records);
      records.commit();
      lake.table("t").manageSnapshots().rollbackTo(first).commit();

      assertThat(lineage(sink)).isNotEqualTo(intact);
      log.sweep(T);
    }
    assertThat(lake.rows("t")).containsExactly("1|a", "4|decided");
    assertThat(lake.table("t").currentSnapshot().summary()).doesNotContainKey("rowferry.position");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void aTransactionThatWasOvertakenCommitsNeitherItsRowsNorItsPosition() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession frozen = created(lake);
        SinkSession next = IcebergStore.sink(lake.address()).session()) {
      put(frozen, "1|frozen").records().put(POSITION, "1");
      put(next, "2|next").records().put(POSITION, "2");
      next.commit();
      assertThat(lake.leftovers()).isEmpty();

      assertThatThrownBy(frozen::commit).isInstanceOf(StoreException.class);
      assertThat(next.records().get(POSITION, LedgerStorage.Lock.NONE)).contains("2");
    }
    assertThat(lake.rows("t")).containsExactly("2|next");
    assertThat(lake.table("t").currentSnapshot().summary()).containsEntry("rowferry.position", "2");
  }

  @Test
  @Tag("long")
  void aFileIsReadForItsKeysOnlyOnce() throws IOException {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      // More keys than one sorted run takes, so that runs are merged on disk.
      sink.load(
          T,
          COLUMNS,
          RowStream.of(
              batch(IntStream.range(0, 300_000).mapToObj(id -> id + "|").toArray(String[]::new))));
      sink.commit();
      Path file =
          Path.of(
              URI.create(
                  lake.table("t").newScan().planFiles().iterator().next().file().location()));
      put(sink, "5|first").commit();
      Path away = Files.move(file, file.resolveSibling("away"));
      put(sink, IntStream.range(0, 3000).mapToObj(id -> id * 100 + "|x").toArray(String[]::new))
          .commit();
      Files.move(away, file);
    }
    assertThat(lake.rows("t"))
        .isEqualTo(
            IntStream.range(0, 300_000)
                .mapToObj(id -> id + "|" + (id == 5 ? "first" : id % 100 == 0 ? "x" : ""))
                .sorted()
                .toList());
  }

  @Test
  void equalRowsAreDeletedOneAtATimeAndANewColumnIsFilled() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      RowEditor editor = sink.get(RowEditor.class);
      editor.put(T, COLUMNS, List.of(), batch("1|a", "1|a", "1|a", "2|b"));
      sink.commit();
      editor.deleteOneEach(T, COLUMNS, batch("1|a", "1|a"));
      sink.commit();
      assertThatThrownBy(() -> editor.deleteOneEach(T, COLUMNS, batch("2|b", "2|b")))
          .hasMessageContaining("not in the replica");
      sink.commit();
      assertThat(lake.rows("t")).containsExactly("1|a", "2|b");
      DdlGenerator.TableDdl added =
          sink.ddlGenerator()
              .addColumns(Table.of(T, Table.Storage.ORDINARY, List.of(V.named("a.b"))));
      added.statements().forEach(sink.get(DdlExecutor.class)::execute);
      editor.fill(T, added.columns().get(0), batch("filled"));
      editor.update(T, List.of(ID), List.of(ID), batch("3|2", "4|3"));
      sink.commit();
    }
    assertThat(lake.rows("t")).containsExactly("1|a|filled", "4|b|filled");
    assertThat(lake.leftovers()).isEmpty();
  }

  @Test
  void aReaderKeepsItsSnapshotAndSeesAnotherWritersEqualityDeletes() {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake);
        Store<SourceSession> store = IcebergStore.source(lake.address())) {
      put(sink, "1|a", "2|b").commit();
      String snapshot = store.session().get(Snapshots.class).export(List.of());
      DataFile keys = OtherWriter.file(lake, "1|a");
      BaseTable table = lake.table("t");
      table
          .newRowDelta()
          .addDeletes(
              FileMetadata.deleteFileBuilder(table.spec())
                  .ofEqualityDeletes(1)
                  .withPath(keys.location())
                  .withFileSizeInBytes(keys.fileSizeInBytes())
                  .withRecordCount(1)
                  .build())
          .commit();
      assertThat(lake.rows("t")).containsExactly("2|b");

      SourceSession reader = store.session();
      assertThat(reader.get(Snapshots.class).join(snapshot)).isTrue();
      assertThat(
              TestWarehouse.rows(
                  reader.read(Selection.of(T).withColumns(COLUMNS), ChunkPlan.EVERYTHING, 10)))
          .containsExactly("1|a", "2|b");
    }
  }

  @Test
  void aVersionThreeTableIsReadWithItsDeletionVectorsAndIsNotWritten() throws IOException {
    TestWarehouse lake = TestWarehouse.create();
    try (SinkSession sink = created(lake)) {
      put(sink, "1|a", "2|b", "3|c").commit();
      lake.table("t").updateProperties().set("format-version", "3").commit();
      BaseTable table = lake.table("t");
      BaseDVFileWriter vectors =
          new BaseDVFileWriter(
              OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(),
              path -> null);
      vectors.delete(
          table.newScan().planFiles().iterator().next().file().location(), 1, table.spec(), null);
      vectors.close();
      table.newRowDelta().addDeletes(vectors.result().deleteFiles().get(0)).commit();

      assertThat(lake.rows("t")).containsExactly("1|a", "3|c");
      assertThatThrownBy(() -> put(sink, "4|d")).hasMessageContaining("writes only version 2");
    }
  }

  private static SinkSession created(TestWarehouse lake) {
    SinkSession sink = IcebergStore.sink(lake.address()).session();
    sink.records().create();
    sink.ddlGenerator()
        .create(
            new Table(
                T,
                Table.Storage.ORDINARY,
                COLUMNS,
                List.of("id"),
                List.of(),
                List.of(),
                NativeParts.NONE))
        .statements()
        .forEach(sink.get(DdlExecutor.class)::execute);
    return sink;
  }

  private static String lineage(SinkSession sink) {
    String lineage = sink.get(VersionedTables.class).lineage(T).orElseThrow();
    sink.rollback();
    return lineage;
  }

  private static SinkSession put(SinkSession sink, String... rows) {
    sink.get(RowEditor.class).put(T, COLUMNS, List.of("id"), batch(rows));
    return sink;
  }

  static RowBatch batch(String... rows) {
    RowBatch batch = new RowBatch(rows[0].split("\\|", -1).length, rows.length);
    Stream.of(rows).flatMap(row -> Stream.of(row.split("\\|", -1))).forEach(batch::addText);
    return batch;
  }
}
