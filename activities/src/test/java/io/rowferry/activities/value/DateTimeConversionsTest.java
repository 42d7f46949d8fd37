package io.rowferry.activities.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DateTimeConversionsTest {

  @Test
  void ofTheDatesThatMySqlCanHoldOnlyThoseOfTheCalendarPass() {
    ValueType date = ValueType.of(Kind.DATE);
    Conversion conversion = Conversion.between(date.with(Trait.ZERO_DATES), date).orElseThrow();
    List<String> accepted = new ArrayList<>();
    for (int year : List.of(0, 2023, 2024)) {
      for (int month = 0; month <= 12; month++) {
        for (int day = 0; day <= 31; day++) {
          String text = "%04d-%02d-%02d".formatted(year, month, day);
          if (conversion.accepts(text.getBytes(UTF_8))) {
            accepted.add(text);
          }
        }
      }
    }
    assertThat(accepted)
        .isEqualTo(
            LocalDate.of(2023, 1, 1)
                .datesUntil(LocalDate.of(2025, 1, 1))
                .map(LocalDate::toString)
                .toList());
  }
}
