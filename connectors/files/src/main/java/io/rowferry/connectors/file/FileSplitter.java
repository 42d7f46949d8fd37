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

/** Cuts a large file as its format can, and puts small files together. */
record FileSplitter(FileTables folder) implements Splitter {
  private static final int MOST_SAMPLED = 8;
  private static final int MOST_PIECES = 500;

  @Override
  public Size estimate(Selection selection, Table base) {
    List<StoredFile> files = folder.filesOf(selection.table());
    List<StoredFile> sampled =
        files.stream()
            .sorted(Comparator.comparingLong(file -> -file.size()))
            .limit(MOST_SAMPLED)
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
          "A file is cut by its rows' places, and takes no split column.");
    }
    List<StoredFile> files = folder.filesOf(selection.table());
    double rowsPerByte = (double) request.rows() / Math.max(1, bytes(files));
    List<String> chunks = new ArrayList<>();
    List<String> gathered = new ArrayList<>();
    long gatheredRows = 0;
    for (StoredFile file : files) {
      long rows = Math.round(rowsPerByte * file.size());
      if (gatheredRows + rows > request.rowsEach() || gathered.size() == MOST_PIECES) {
        flush(gathered, chunks);
        gatheredRows = 0;
      }
      FileSplit whole = FileSplit.of(file);
      if (rows > request.rowsEach()) {
        StorageErrors.on(file, () -> format(file).split(file, request.rowsEach()))
            .forEach(chunk -> chunks.add(whole.withChunk(chunk).line()));
      } else {
        gathered.add(whole.line());
        gatheredRows += rows;
      }
    }
    flush(gathered, chunks);
    return new ChunkPlan(
        chunks, chunks.size() > files.size() ? "ranges of bytes" : "whole files", false);
  }

  @Override
  public boolean recognises(
      List<String> chunks, Selection selection, Table base, Set<String> secret) {
    Set<String> paths =
        folder.filesOf(selection.table()).stream().map(StoredFile::path).collect(toSet());
    return chunks.stream()
        .flatMap(chunk -> FileSplit.parse(chunk).stream())
        .allMatch(piece -> paths.contains(piece.path()));
  }

  private static void flush(List<String> pieces, List<String> chunks) {
    if (!pieces.isEmpty()) {
      chunks.add(String.join("\n", pieces));
      pieces.clear();
    }
  }

  private static long bytes(List<StoredFile> files) {
    return files.stream().mapToLong(StoredFile::size).sum();
  }

  private FileFormat format(StoredFile file) {
    return folder.format(folder.typeOf(file));
  }
}
