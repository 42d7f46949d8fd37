package io.rowferry.cdc.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.activities.ledger.LedgerText;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** Gives Debezium the offset that a run starts from. The caller stores the later ones. */
public final class StartOffsetStore extends MemoryOffsetBackingStore {
  private Map<String, Object> offset = Map.of();

  @Override
  public void configure(WorkerConfig config) {
    offset = EmbeddedEngine.of(config.originals()::get).startOffset;
  }

  @Override
  public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
    Map<ByteBuffer, ByteBuffer> values = new HashMap<>();
    byte[] json = LedgerText.write(offset).getBytes(UTF_8);
    keys.forEach(key -> values.put(key, offset.isEmpty() ? null : ByteBuffer.wrap(json)));
    return CompletableFuture.completedFuture(values);
  }

  @Override
  public Set<Map<String, Object>> connectorPartitions(String connector) {
    return Set.of();
  }
}
