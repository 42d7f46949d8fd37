package io.rowferry.connectors.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * One commit in a journal.
 *
 * @param checkpoint whether it holds every record, so that no earlier entry is needed
 * @param changes each record's new text, or empty if the record is deleted
 */
record JournalEntry(boolean checkpoint, Map<String, Optional<String>> changes) {
  private static final int FORMAT = 1;

  static JournalEntry decode(byte[] bytes) {
    try (DataInputStream in =
        new DataInputStream(
            new ByteArrayInputStream(
                new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes()))) {
      if (in.readByte() != FORMAT) {
        throw new IOException("it has a newer format");
      }
      JournalEntry entry = new JournalEntry(in.readBoolean(), new HashMap<>());
      for (int left = in.readInt(); left > 0; left--) {
        String key = in.readUTF();
        int length = in.readInt();
        entry
            .changes()
            .put(
                key,
                length < 0
                    ? Optional.empty()
                    : Optional.of(new String(in.readNBytes(length), UTF_8)));
      }
      return entry;
    } catch (IOException e) {
      throw StoreException.permanent(
          "The sink's ledger holds an entry that this version cannot read: " + e.getMessage());
    }
  }

  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes)))) {
      out.writeByte(FORMAT);
      out.writeBoolean(checkpoint);
      out.writeInt(changes.size());
      for (Map.Entry<String, Optional<String>> change : changes.entrySet()) {
        byte[] text = change.getValue().orElse("").getBytes(UTF_8);
        out.writeUTF(change.getKey());
        out.writeInt(change.getValue().isPresent() ? text.length : -1);
        out.write(text);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
