package io.rowferry.connectors.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.sink.LedgerStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class JournalLedgerStorageTest {
  private static final LedgerStorage.Key COUNTER = new LedgerStorage.Key("s", "k", "counter");

  private final MapJournal journal = new MapJournal();

  private static final class MapJournal implements Journal {
    final ConcurrentSkipListMap<Long, byte[]> entries = new ConcurrentSkipListMap<>();
    Runnable beforeAdding = () -> {};

    @Override
    public List<Long> numbersFrom(long number) {
      return new ArrayList<>(entries.tailMap(number).keySet());
    }

    @Override
    public Optional<byte[]> read(long number) {
      return Optional.ofNullable(entries.get(number));
    }

    @Override
    public boolean add(long number, byte[] entry) {
      Runnable once = beforeAdding;
      beforeAdding = () -> {};
      once.run();
      return entries.putIfAbsent(number, entry) == null;
    }

    @Override
    public void trim(long number) {
      entries.headMap(number).keySet().forEach(entries::remove);
    }
  }

  /** Reads the journal as another process would. */
  private JournalLedgerStorage open() {
    JournalLedgerStorage records = new JournalState(journal).records();
    records.create();
    return records;
  }

  private static void count(JournalLedgerStorage records) {
    records.put(
        COUNTER,
        String.valueOf(
            Integer.parseInt(records.get(COUNTER, LedgerStorage.Lock.EXCLUSIVE).orElse("0")) + 1));
  }

  private static void countAndCommit(JournalLedgerStorage records, int times) {
    for (int i = 0; i < times; i++) {
      count(records);
      records.commit();
    }
  }

  @Test
  void aCommitIsSeenWholeAndARollbackNotAtAll() {
    JournalLedgerStorage writer = open();
    JournalLedgerStorage reader = open();
    writer.insert(
        Map.of(
            new LedgerStorage.Key("s", "k", "a"),
            "é",
            new LedgerStorage.Key("s", "k", "b"),
            "",
            new LedgerStorage.Key("s2", "k", "c"),
            "other"));
    assertThat(reader.list("s", "k")).isEmpty();
    writer.commit();
    writer.deleteScope("s");
    assertThat(writer.list("s", "k")).isEmpty();
    writer.rollback();
    writer.commit();
    assertThat(reader.list("s", "k")).isEqualTo(Map.of("a", "é", "b", ""));
  }

  @Test
  void ofTwoThatInsertOrLockOneRecordOnlyTheFirstCommits() {
    JournalLedgerStorage first = open();
    JournalLedgerStorage second = open();
    for (Consumer<JournalLedgerStorage> write :
        List.<Consumer<JournalLedgerStorage>>of(
            records -> records.insert(Map.of(COUNTER, "1")), JournalLedgerStorageTest::count)) {
      write.accept(first);
      write.accept(second);
      first.commit();
      assertThatThrownBy(second::commit).hasMessageContaining("wrote to the ledger first");
    }
    assertThat(open().get(COUNTER, LedgerStorage.Lock.NONE)).contains("2");
  }

  @Test
  void aReusedListingMissesOnlyOtherProcessesAndOnlyWithinATransaction() {
    JournalLedgerStorage otherProcess = open();
    JournalState state = new JournalState(journal, Duration.ofDays(1));
    JournalLedgerStorage reader = state.records();
    assertThat(reader.list("s", "k")).isEmpty();

    countAndCommit(otherProcess, 1);
    assertThat(reader.get(COUNTER, LedgerStorage.Lock.NONE)).isEmpty();
    reader.rollback();
    assertThat(reader.get(COUNTER, LedgerStorage.Lock.NONE)).contains("1");

    countAndCommit(state.records(), 1);
    assertThat(reader.get(COUNTER, LedgerStorage.Lock.NONE)).contains("2");
    countAndCommit(otherProcess, 1);
    assertThat(reader.get(COUNTER, LedgerStorage.Lock.SHARED)).contains("3");

    countAndCommit(otherProcess, 1);
    reader.enter("run", "step");
    assertThat(reader.get(COUNTER, LedgerStorage.Lock.NONE)).contains("4");
    assertThatThrownBy(reader::validate).hasMessageContaining("wrote to the ledger first");
  }

  @Test
  void theJournalStaysShortAndAReaderThatFellBehindCatchesUp() {
    JournalLedgerStorage behind = open();
    countAndCommit(behind, 1);
    countAndCommit(open(), 500);
    assertThat(journal.entries).hasSizeLessThan(70);
    assertThat(behind.get(COUNTER, LedgerStorage.Lock.NONE)).contains("501");
  }

  @Test
  void aWriterThatWakesAfterItsNumberWasTrimmedIsToldThatItFailed() {
    JournalLedgerStorage frozen = open();
    count(frozen);
    journal.beforeAdding = () -> countAndCommit(open(), 200);
    assertThatThrownBy(frozen::commit).hasMessageContaining("moved on");
    assertThat(open().get(COUNTER, LedgerStorage.Lock.NONE)).contains("200");
  }

  @Test
  void aJournalThatAReleaseWroteOpens() throws IOException {
    for (String entry :
        Files.readAllLines(Path.of("src/test/resources/released/0.1/journal.base64"))) {
      journal.add(journal.entries.size() + 1L, Base64.getDecoder().decode(entry));
    }

    assertThat(open().list("s", "k")).isEqualTo(Map.of("a", "éa", "c", "éc", "d", "éd"));
  }
}
