package io.rowferry.connectors.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.SQLException;
import java.util.Map;
import oracle.jdbc.OracleDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OracleErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      1017  ; invalid username/password                                 ; PERMANENT ;
      942   ; table or view does not exist                              ; PERMANENT ;
      1031  ; insufficient privileges                                   ; DENIED    ;
      60    ; deadlock detected while waiting for resource              ; TRANSIENT ;
      3113  ; end-of-file on communication channel                      ; TRANSIENT ;
      1     ; unique constraint (S.K) violated                          ; BAD_ROW   ;
      1400  ; cannot insert NULL into ("S"."T"."a b")                   ; BAD_ROW   ; a b
      12899 ; value too large for column "S"."T"."V" (actual: 5)        ; BAD_ROW   ; V
      20001 ; a trigger says no                                         ; BAD_ROW   ;
      """)
  void anErrorIsClassifiedByItsNumber(
      int code, String message, StoreException.Kind kind, String column) {
    StoreException failure =
        new OracleDialect(new OracleDriver())
            .classify(new SQLException(message + "\nORA-06512: at line 1\n", "", code));
    assertThat(failure.kind()).isEqualTo(kind);
    assertThat(failure.column()).isEqualTo(column);
    assertThat(failure).hasMessage(message);
  }

  @Test
  void aListenerThatHangsUpIsTriedAgain() throws IOException {
    try (ServerSocket listener =
        new ServerSocket(0, 5, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
      new Thread(() -> hangUp(listener)).start();
      StoreException failure =
          opening(
              "jdbc:oracle:thin:app/hush@//127.0.0.1:" + listener.getLocalPort() + "/shop",
              Map.of());
      assertThat(failure.kind()).as(failure.reason()).isEqualTo(StoreException.Kind.TRANSIENT);
      assertThat(failure.reason()).startsWith("ORA-").doesNotContain("hush", "https:");
    }
  }

  @Test
  void aBadUrlOrParameterIsNotTriedAgain() {
    assertThat(opening("jdbc:oracle:nonsense", Map.of()).kind())
        .isEqualTo(StoreException.Kind.PERMANENT);
    assertThat(opening("jdbc:oracle:nonsense", Map.of("emptyAsNull", "yes")))
        .hasMessageContainingAll("emptyAsNull", "true or false");
  }

  private static StoreException opening(String url, Map<String, String> parameters) {
    return catchThrowableOfType(
        StoreException.class,
        () -> Connector.of(url).openSink(new StoreAddress(url, null, null, parameters)));
  }

  private static void hangUp(ServerSocket listener) {
    try {
      while (true) {
        listener.accept().close();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }
}
