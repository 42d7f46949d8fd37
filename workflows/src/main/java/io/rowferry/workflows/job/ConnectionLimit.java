package io.rowferry.workflows.job;

import io.rowferry.workflows.secret.UrlIdentity;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The most connections that all runs together may have to one database.
 *
 * @param database its address, by which runs are counted together; not to be shown
 * @param ends 2 if it is both the job's source and its sink, else 1
 */
public record ConnectionLimit(String database, int connections, int ends) {
  /**
   * What a run needs at each end in any step: one for its snapshot or its pulse, {@link
   * #SEAT_CHUNKS} for rows, and one for a question on the side.
   */
  public static final int SEAT = 4;

  /** Each further chunk in flight takes one more connection at each end. */
  public static final int SEAT_CHUNKS = 2;

  /** In one order for every job, so that no two runs wait for each other. */
  public static List<ConnectionLimit> of(Job job) {
    return Stream.<Endpoint>of(job.source(), job.sink())
        .flatMap(
            end ->
                Stream.ofNullable(end.maxConnections())
                    .map(
                        most ->
                            new ConnectionLimit(
                                databaseOf(end),
                                most,
                                isOneDatabase(job.source(), job.sink()) ? 2 : 1)))
        .distinct()
        .sorted(Comparator.comparing(ConnectionLimit::database))
        .toList();
  }

  /** The most chunks that a run can have in flight, if it is alone. */
  public static int widest(Job job) {
    return of(job).stream()
        .mapToInt(cap -> SEAT_CHUNKS + cap.connections() / cap.ends() - SEAT)
        .min()
        .orElse(Integer.MAX_VALUE);
  }

  /** The threads of a step that has only the run's seat. */
  public static int threads(Job job, int wanted) {
    return of(job).isEmpty() ? wanted : Math.min(wanted, SEAT_CHUNKS);
  }

  static void check(@Nullable Integer connections, String field) {
    FieldChecks.within(connections, SEAT, 10_000, field);
  }

  static void check(SourceSpec source, SinkSpec sink) {
    Integer most = source.maxConnections();
    if (isOneDatabase(source, sink)
        && (!Objects.equals(most, sink.maxConnections()) || (most != null && most < 2 * SEAT))) {
      throw new InvalidJobException(
          "sink.maxConnections",
          "must equal source.maxConnections and be at least "
              + 2 * SEAT
              + ", since both ends are one database");
    }
  }

  private static boolean isOneDatabase(Endpoint source, Endpoint sink) {
    return !source.connect().isEmpty() && databaseOf(source).equals(databaseOf(sink));
  }

  /** Its address, without the account and the settings that name no database. */
  private static String databaseOf(Endpoint end) {
    return UrlIdentity.of(end.connect())
        .replaceFirst("//[^/;]*@", "//")
        .replaceAll("(?i);(?!\\s*(?:database|instance|server|port)\\w*\\s*=)[^;]*", "");
  }
}
