package io.rowferry.workflows.migration;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a compressed report. A report travels from a worker in pages, so that no Temporal
 * payload grows with the database. The pages stay in the workflow's history.
 *
 * @param worker the process that has the other pages
 * @param report names the report in that process
 * @param summary only on the first page
 * @param data in Base64
 */
public record ReportPage(
    String worker,
    String report,
    int number,
    int pages,
    @Nullable MigrationSummary summary,
    String data) {
  private static final int PAGE_CHARACTERS = 64 << 10;
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  public static List<ReportPage> split(MigrationReport report, String worker) {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream output = new GZIPOutputStream(compressed)) {
      JSON.writeValue(output, report);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String all = Base64.getEncoder().encodeToString(compressed.toByteArray());
    String name = UUID.randomUUID().toString();
    int pages = (all.length() + PAGE_CHARACTERS - 1) / PAGE_CHARACTERS;
    return IntStream.range(0, pages)
        .mapToObj(
            number ->
                new ReportPage(
                    worker,
                    name,
                    number,
                    pages,
                    number == 0 ? report.summary() : null,
                    all.substring(
                        number * PAGE_CHARACTERS,
                        Math.min(all.length(), (number + 1) * PAGE_CHARACTERS))))
        .toList();
  }

  /** Takes a history's pages in order. Pages of an earlier, unfinished transfer are ignored. */
  public static Optional<MigrationReport> join(List<ReportPage> received) {
    if (received.isEmpty()) {
      return Optional.empty();
    }
    ReportPage last = received.get(received.size() - 1);
    List<String> parts =
        received.stream()
            .filter(page -> page.report().equals(last.report()))
            .map(ReportPage::data)
            .toList();
    if (parts.size() != last.pages()) {
      return Optional.empty();
    }
    try (InputStream input =
        new GZIPInputStream(
            new ByteArrayInputStream(Base64.getDecoder().decode(String.join("", parts))))) {
      return Optional.of(JSON.readValue(input, MigrationReport.class));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
