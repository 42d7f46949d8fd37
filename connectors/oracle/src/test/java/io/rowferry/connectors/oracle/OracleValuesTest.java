package io.rowferry.connectors.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Trait;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZonedDateTime;
import java.util.Random;
import oracle.sql.CHAR;
import oracle.sql.CharacterSet;
import oracle.sql.Datum;
import oracle.sql.NUMBER;
import oracle.sql.TIMESTAMP;
import oracle.sql.TIMESTAMPTZ;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cells go through the driver's own classes into Oracle's storage formats, and back. */
class OracleValuesTest {
  private static final CharacterSet UNICODE = CharacterSet.make(CharacterSet.AL32UTF8_CHARSET);

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      NUMBER(18)    ; -999999999999999999
      NUMBER(19)    ; -9223372036854775808
      NUMBER(38)    ; 99999999999999999999999999999999999999
      NUMBER(30,12) ; 123456789012345678.123456789010
      NUMBER(5,2)   ; 0.00
      NUMBER(5,-2)  ; 1234500
      NUMBER        ; 0.0000000000000000000000001
      NUMBER        ; 1234567890123456789012345678901234567891
      FLOAT(10)     ; 1.234
      BINARY_DOUBLE ; 0.30000000000000004
      BINARY_DOUBLE ; 1.7976931348623157E308
      BINARY_DOUBLE ; 4.9E-324
      BINARY_DOUBLE ; NaN
      BINARY_FLOAT  ; -Infinity
      BINARY_FLOAT  ; 3.4028234663852886E38
      DATE          ; 0001-01-01 00:00:00
      DATE          ; 0044-03-15 12:00:00 BC
      DATE          ; 0001-12-31 00:00:00 BC
      TIMESTAMP(6)  ; 2024-03-10 02:30:00.000001
      TIMESTAMP(6)  ; 1582-10-04 23:59:59.999999
      TIMESTAMP(9)  ; 9999-12-31 23:59:59.999999999
      TIMESTAMP(9) WITH TIME ZONE       ; 2024-05-06T07:08:09.123456789-03:30
      TIMESTAMP(6) WITH TIME ZONE       ; 2024-10-27T02:30+02:00[Europe/Paris]
      TIMESTAMP(6) WITH TIME ZONE       ; 2024-10-27T02:30+01:00[Europe/Paris]
      TIMESTAMP(6) WITH LOCAL TIME ZONE ; 1969-12-31 23:59:59.999999
      VARCHAR2(9 CHAR) ; é中😀
      NVARCHAR2(9)     ; é中😀
      """)
  void aValueComesBackAsItWasWritten(String type, String cell) throws SQLException {
    Column column = column(type).asVerbatim();
    assertThat(read(column, bind(column, cell, null))).isEqualTo(cell);
  }

  @Test
  void numbersOfThirtyEightDigitsComeBackAtAnyExponent() throws SQLException {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      BigDecimal value =
          new BigDecimal(new BigInteger(1 + random.nextInt(126), random), random.nextInt(210) - 85);
      String cell = (i % 2 == 0 ? value : value.negate()).stripTrailingZeros().toPlainString();
      assertThat(read(column("NUMBER"), bind(column("NUMBER"), cell, null))).isEqualTo(cell);
    }
  }

  /**
   * Century and year plus 100, month, day, the clock plus 1, nanoseconds, the offset plus 20:60.
   */
  @Test
  void neitherTheLocalZoneNorAChangeOfCalendarMovesADate() throws SQLException {
    assertThat(bind(column("DATE"), "1500-03-01 02:30:00", null).getBytes())
        .containsExactly(115, 100, 3, 1, 3, 31, 1);
    assertThat(bind(column("DATE").asVerbatim(), "0044-03-15 00:00:00 BC", null).getBytes())
        .containsExactly(100, 56, 3, 15, 1, 1, 1);
    assertThat(bind(column("TIMESTAMP(6) WITH TIME ZONE"), "2024-03-10 02:30:00", null).getBytes())
        .containsExactly(120, 124, 3, 10, 3, 31, 1, 0, 0, 0, 0, 20, 60);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      NUMBER       ; 123456789012345678901234567890123456789.1 ; rounded
      NUMBER       ; 1e126                                     ; out of range
      NUMBER       ; 1e-131                                    ; out of range
      NUMBER(4)    ; 10000                                     ; 4 digits
      FLOAT(10)    ; 1.2345                                    ; rounded
      TIMESTAMP(6) ; 1582-10-05 00:00:00                       ; October 1582
      DATE         ; 1582-10-14 23:59:59                       ; October 1582
      """)
  void whatOracleWouldChangeIsRefused(String type, String value, String reason) {
    String cell = value.contains(":") ? value : new BigDecimal(value).toPlainString();
    assertThatThrownBy(() -> bind(column(type), cell, null))
        .hasMessageContaining(reason)
        .isInstanceOfSatisfying(
            StoreException.class,
            refusal -> {
              assertThat(refusal.kind()).isEqualTo(StoreException.Kind.BAD_ROW);
              assertThat(refusal.column()).isEqualTo("V");
            });
  }

  @Test
  void aCharacterThatTheDatabaseLacksIsRefusedExceptInANationalColumn() throws SQLException {
    CharacterSet western = CharacterSet.make(CharacterSet.WE8MSWIN1252_CHARSET);
    Column text = column("VARCHAR2(9 BYTE)");
    assertThat(bind(text, "é€", western).stringValue()).isEqualTo("é€");
    assertThatThrownBy(() -> bind(text, "中", western)).hasMessageContaining("character set");
    // The driver would silently replace this character by an e.
    assertThatThrownBy(() -> bind(text, "é", CharacterSet.make(CharacterSet.ASCII_CHARSET)))
        .hasMessageContaining("character set");
    assertThat(bind(text, "中", CharacterSet.make(CharacterSet.ZHS16GBK_CHARSET)).stringValue())
        .isEqualTo("中");
    assertThat(bind(column("NVARCHAR2(9)"), "中", western).stringValue()).isEqualTo("中");
  }

  @Test
  void aLeapDayOfTheJulianCalendarAloneIsNamed() {
    assertThatThrownBy(
            () -> read(column("DATE"), new TIMESTAMP(new byte[] {115, 100, 2, 29, 1, 1, 1})))
        .hasMessageContainingAll("Column V", "TO_CHAR");
  }

  @Test
  void halfOfASurrogatePairIsNamed() {
    ResultSet row = proxy(ResultSet.class, (self, method, arguments) -> "a" + (char) 0xD83D);
    assertThatThrownBy(
            () -> OracleReaders.of(column("NVARCHAR2(9)")).read(row, 1, new RowBatch(1, 1)))
        .hasMessageContainingAll("Column V", "surrogate");
  }

  private static Column column(String type) {
    return new OracleTypes(Trait.NO_EMPTY).column("V", type, true);
  }

  private static Datum bind(Column column, String cell, CharacterSet nonUnicodeCharset)
      throws SQLException {
    Object[] bound = new Object[1];
    PreparedStatement statement =
        proxy(
            PreparedStatement.class,
            (self, method, arguments) -> {
              bound[0] = arguments[1];
              return null;
            });
    new OracleBinders(null, nonUnicodeCharset)
        .of(column)
        .setter()
        .set(statement, 1, cell.getBytes(UTF_8));
    return bound[0] instanceof Datum datum
        ? datum
        : bound[0] instanceof String text ? new CHAR(text, UNICODE) : new NUMBER(bound[0]);
  }

  private static String read(Column column, Datum stored) throws SQLException {
    ResultSet row =
        proxy(
            ResultSet.class,
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "wasNull" -> false;
                  case "getLong" -> stored.longValue();
                  case "getBigDecimal" -> stored.bigDecimalValue();
                  case "getFloat" -> stored.floatValue();
                  case "getDouble" -> stored.doubleValue();
                  case "getString" -> stored.stringValue();
                  default -> timestamp(stored, arguments[1]);
                });
    RowBatch batch = new RowBatch(1, 1);
    OracleReaders.of(column).read(row, 1, batch);
    return batch.text(0, 0);
  }

  private static Object timestamp(Datum stored, Object wanted) throws SQLException {
    if (stored instanceof TIMESTAMPTZ zoned) {
      return wanted == ZonedDateTime.class
          ? zoned.toZonedDateTime()
          : zoned.toOffsetDateTime().toLocalDateTime();
    }
    return new TIMESTAMP(stored.getBytes()).toLocalDateTime();
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            OracleValuesTest.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
