package io.rowferry.connectors.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.file.local.LocalProvider;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.LedgerStorage;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileJournalTest {
  /** This models two workers, of which only one takes part in the second run. */
  @Test
  void aLedgerThatWasBegunAnewIsNotTakenForTheOldOne(@TempDir Path folder) {
    Storage storage =
        new LocalProvider()
            .open(new StoreAddress("file:" + folder, null, null, Map.of()))
            .storage();
    JournalLedgerStorage one =
        new JournalState(new FileJournal(storage, folder + "/work")).records();
    JournalLedgerStorage other =
        new JournalState(new FileJournal(storage, folder + "/work")).records();
    one.put(new LedgerStorage.Key("s", "k", "old"), "1");
    one.commit();
    assertThat(other.list("s", "k")).containsOnlyKeys("old");

    one.deleteScope("s");
    one.commit();
    assertThat(folder).isEmptyDirectory();
    one.put(new LedgerStorage.Key("s", "k", "new"), "2");
    one.commit();

    assertThat(other.list("s", "k")).containsOnlyKeys("new");
  }
}
