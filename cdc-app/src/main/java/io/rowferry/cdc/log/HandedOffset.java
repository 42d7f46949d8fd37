package io.rowferry.cdc.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.activities.stream.ChangeJson;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** Gives Debezium the offset that its feed starts from. The bridge stores the later ones itself. */
public final class HandedOffset extends MemoryOffsetBackingStore {
  private Map<String, Object> offset = Map.of();

  @Override
  public void configure(WorkerConfig config) {
    offset = Feed.of(config.originals()::get).offset;
  }

  @Override
  public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
    Map<ByteBuffer, ByteBuffer> values = new HashMap<>();
    byte[] json = ChangeJson.write(offset).getBytes(UTF_8);
    keys.forEach(key -> values.put(key, offset.isEmpty() ? null : ByteBuffer.wrap(json)));
    return CompletableFuture.completedFuture(values);
  }

  @Override
  public Set<Map<String, Object>> connectorPartitions(String connector) {
    return Set.of();
  }
}
