package io.rowferry.connectors.postgres.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads the table of contents of an archive in pg_dump's custom format. Unlike a plain script, it
 * gives each object's SQL with its length, so no text in a name or a body can be mistaken for the
 * start of another object. It also has the dependencies, and holds no psql commands.
 */
final class DumpArchive {
  /** The minor versions of the format that pg_dump 12 to 18 write. */
  private static final int OLDEST_FORMAT = 14;

  private static final int NEWEST_FORMAT = 16;
  private static final int POST_DATA_SECTION = 4;
  private static final int TIMESTAMP_FIELDS = 7;

  private final DataInputStream input;
  private int format;
  private int integerBytes;
  private int offsetBytes;

  private DumpArchive(InputStream input) {
    this.input = new DataInputStream(new BufferedInputStream(input));
  }

  /** Returns the entries in an order in which they can be restored. */
  static List<DumpEntry> read(InputStream input) throws IOException {
    DumpArchive archive = new DumpArchive(input);
    archive.readHeader();
    List<DumpEntry> entries = new ArrayList<>();
    for (int left = archive.integer(); left > 0; left--) {
      entries.add(archive.entry());
    }
    return entries;
  }

  private void readHeader() throws IOException {
    if (!new String(input.readNBytes(5), UTF_8).equals("PGDMP")) {
      throw new IOException("its output is not an archive");
    }
    int major = input.readUnsignedByte();
    format = input.readUnsignedByte();
    if (major != 1 || format < OLDEST_FORMAT || format > NEWEST_FORMAT) {
      throw StoreException.permanent(
          "This pg_dump writes version %d.%d of its archive format, which Rowferry cannot read. Name a pg_dump of version 14 to 18 in %s."
              .formatted(major, format, PgDumpLocator.SETTING));
    }
    input.skipNBytes(1); // The format's revision.
    integerBytes = input.readUnsignedByte();
    offsetBytes = input.readUnsignedByte();
    input.skipNBytes(1); // The kind of archive.
    input.skipNBytes(format >= 15 ? 1 : 1 + integerBytes); // The compression.
    input.skipNBytes(TIMESTAMP_FIELDS * (1L + integerBytes));
    skipTexts(3); // The database's name, and the versions of the server and of pg_dump.
  }

  private DumpEntry entry() throws IOException {
    int number = integer();
    integer(); // Whether the entry has data.
    DumpEntry.CatalogId id =
        new DumpEntry.CatalogId(Long.parseLong(text()), Long.parseLong(text()));
    String tag = text();
    String type = text();
    boolean postData = integer() == POST_DATA_SECTION;
    String definition = text().strip();
    String drop = text().strip();
    skipTexts(1); // The COPY statement.
    String schema = text();
    String tablespace = text();
    String accessMethod = text();
    if (format >= 16) {
      integer(); // The kind of relation.
    }
    String owner = text();
    skipTexts(1); // Whether the table has OIDs.
    List<Integer> dependencies = new ArrayList<>();
    for (String other = text(); !other.isEmpty(); other = text()) {
      dependencies.add(Integer.valueOf(other));
    }
    input.skipNBytes(1L + offsetBytes); // Where the data is.
    return new DumpEntry(
        number,
        id,
        type,
        schema,
        tag,
        postData,
        definition,
        drop,
        tablespace,
        accessMethod,
        owner,
        dependencies);
  }

  /** A sign byte, and then the magnitude with its lowest byte first. */
  private int integer() throws IOException {
    boolean negative = input.readUnsignedByte() != 0;
    int magnitude = 0;
    for (int place = 0; place < integerBytes; place++) {
      magnitude |= input.readUnsignedByte() << (Byte.SIZE * place);
    }
    return negative ? -magnitude : magnitude;
  }

  /** An absent text has a negative length, and is returned as empty. */
  private String text() throws IOException {
    byte[] bytes = new byte[Math.max(0, integer())];
    input.readFully(bytes);
    return new String(bytes, UTF_8);
  }

  private void skipTexts(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      text();
    }
  }
}
