package io.rowferry.api.store;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import io.rowferry.api.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** A filtered list, paged by a unique column, so that inserts and deletes never shift a page. */
public final class PagedQuery {
  private final MetadataStore store;
  private final StringBuilder sql;
  private final List<Object> values = new ArrayList<>();

  public PagedQuery(MetadataStore store, String select) {
    this.store = store;
    sql = new StringBuilder(select).append(" WHERE 1 = 1");
  }

  /** Binds the value to each {@code ?}. A null or empty value leaves the condition out. */
  public PagedQuery where(String condition, @Nullable Object value) {
    if (value != null && !value.toString().isEmpty()) {
      sql.append(" AND (").append(condition).append(")");
      condition.chars().filter(letter -> letter == '?').forEach(mark -> values.add(value));
    }
    return this;
  }

  /** Matches a substring, ignoring letter case. */
  public PagedQuery containing(String column, @Nullable String text) {
    return text == null || text.isEmpty()
        ? this
        : where(
            "lower(" + column + ") LIKE lower(?) ESCAPE '!'",
            "%" + text.replaceAll("[!%_]", "!$0") + "%");
  }

  public <T> Page<T> byName(Paging paging, RowMapper<T> mapper) {
    return where("name > ?", paging.page()).page("name", "", paging, mapper);
  }

  /** Pages downwards by an increasing number. */
  public <T> Page<T> newestFirst(String column, Paging paging, RowMapper<T> mapper) {
    String page = requireNonNullElse(paging.page(), "");
    Long before = Longs.tryParse(page);
    if (before == null && !page.isEmpty()) {
      throw Problem.inField("page", "page must be the 'next' of an earlier reply.");
    }
    return where(column + " < ?", before).page(column, " DESC", paging, mapper);
  }

  private <T> Page<T> page(String column, String direction, Paging paging, RowMapper<T> mapper) {
    int size = paging.size();
    List<String> keys = new ArrayList<>();
    List<T> rows =
        store.query(
            sql + " ORDER BY " + column + direction + " LIMIT " + (size + 1),
            (row, number) -> {
              keys.add(row.getString(column));
              return mapper.mapRow(row, number);
            },
            values.toArray());
    return rows.size() > size
        ? new Page<>(rows.subList(0, size), keys.get(size - 1))
        : new Page<>(rows, null);
  }
}
