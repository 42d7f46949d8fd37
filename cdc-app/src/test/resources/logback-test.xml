<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5p %logger{0}: %m%n</pattern>
    </encoder>
  </appender>
  <logger name="io.rowferry" level="info"/>
  <root level="${rowferry.libraryLog:-off}">
    <appender-ref ref="out"/>
  </root>
</configuration>
