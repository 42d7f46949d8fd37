package io.rowferry.workflows.job;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BindingFailuresTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'source': {'connect': 'jdbc:a'}, 'table': 't', 'sink': {'connect': 'jdbc:b'}} | table is not a setting
          {'source': {'connect': 'jdbc:a', 'table': 't'}, 'sinc': {'connect': 'jdbc:b'}} | sinc is not a setting
          {'Source': {'conect': 'jdbc:a', 'Table': 't'}, 'sink': {'connect': 'jdbc:b'}} | source.conect is not a setting
          {'source': {'connect': 'jdbc:a'}, 'tables': ['a', {'sauce': 't'}], 'sink': {'connect': 'jdbc:b'}} | tables.sauce is not a setting
          {'source': {'Table': 't'}, 'sink': {'connect': 'jdbc:b'}} | source.connect is missing
          """)
  void aMisspeltOrMisplacedSettingIsNamedRatherThanTheOneThatItLeavesMissing(
      String document, String message) {
    assertThatThrownBy(() -> JobDocuments.parse(document.replace('\'', '"')))
        .hasMessageStartingWith(message);
  }
}
