package io.rowferry.connectors.file;

import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Plans the chunks of a table. Large files are split where their format allows, and small files are
 * grouped together.
 */
record FileSplitter(FileTables fileTables) implements Splitter {
  private static final int MAX_SAMPLED_FILES = 8;
  private static final int MAX_SPLITS_PER_CHUNK = 500;

  @Override
  public Size estimate(Selection selection, Table base) {
    List<StoredFile> files = fileTables.filesOf(selection.table());
    List<StoredFile> sampled =
        files.stream()
            .sorted(Comparator.comparingLong(file -> -file.size()))
            .limit(MAX_SAMPLED_FILES)
            .toList();
    long rows =
        sampled.stream()
            .mapToLong(file -> StorageErrors.on(file, () -> format(file).estimateRows(file)))
            .sum();
    return new Size(
        Math.round((double) rows * bytes(files) / Math.max(1, bytes(sampled))), bytes(files));
  }

  @Override
  public ChunkPlan split(Selection selection, Table base, Request request) {
    if (request.column() != null) {
      throw StoreException.permanent(
          "A file is split by row position, so it takes no split column. Remove --source-split-column.");
    }
    List<StoredFile> files = fileTables.filesOf(selection.table());
    double rowsPerByte = (double) request.rows() / Math.max(1, bytes(files));
    List<String> chunks = new ArrayList<>();
    List<String> grouped = new ArrayList<>();
    long groupedRows = 0;
    for (StoredFile file : files) {
      long rows = Math.round(rowsPerByte * file.size());
      if (groupedRows + rows > request.rowsEach() || grouped.size() == MAX_SPLITS_PER_CHUNK) {
        flush(grouped, chunks);
        groupedRows = 0;
      }
      FileSplit whole = FileSplit.of(file);
      if (rows > request.rowsEach()) {
        StorageErrors.on(file, () -> format(file).split(file, request.rowsEach()))
            .forEach(chunk -> chunks.add(whole.withChunk(chunk).line()));
      } else {
        grouped.add(whole.line());
        groupedRows += rows;
      }
    }
    flush(grouped, chunks);
    return new ChunkPlan(
        chunks, chunks.size() > files.size() ? "ranges of bytes" : "whole files", false);
  }

  @Override
  public boolean recognises(
      List<String> chunks, Selection selection, Table base, Set<String> secret) {
    Set<String> paths =
        fileTables.filesOf(selection.table()).stream().map(StoredFile::path).collect(toSet());
    return chunks.stream()
        .flatMap(chunk -> FileSplit.parse(chunk).stream())
        .allMatch(split -> paths.contains(split.path()));
  }

  private static void flush(List<String> splits, List<String> chunks) {
    if (!splits.isEmpty()) {
      chunks.add(String.join("\n", splits));
      splits.clear();
    }
  }

  private static long bytes(List<StoredFile> files) {
    return files.stream().mapToLong(StoredFile::size).sum();
  }

  private FileFormat format(StoredFile file) {
    return fileTables.format(fileTables.typeOf(file));
  }
}
