rowferry.cdc.kafka:
  bootstrap.servers: ${KAFKA_BOOTSTRAP_SERVERS:}

server:
  address: 127.0.0.1
  # Any free port, so that a standby can share a host.
  port: 0
  tomcat.threads.min-spare: 1

spring:
  application.name: rowferry-cdc
  main:
    banner-mode: "off"
    log-startup-info: false
    lazy-initialization: true
  temporal:
    namespace: ${TEMPORAL_NAMESPACE:default}
    connection:
      target: ${TEMPORAL_ADDRESS:127.0.0.1:7233}
      api-key: ${TEMPORAL_API_KEY:}
      enable-https: ${TEMPORAL_TLS:}
    # The starter makes the factory; Polling fills and starts it.
    workers-auto-discovery.register-activity-beans: false
    start-workers: false

management:
  endpoints.web.exposure.include: health, prometheus
  endpoint.health:
    probes.enabled: true
    group.readiness.include: readinessState, temporal

logging:
  pattern.console: "%d{yyyy-MM-dd'T'HH:mm:ssXXX} %-5p %logger{0}: %m%n%wEx"
  level:
    root: warn
    io.rowferry: info
    # A stream reports each failure of these itself, in one line and without its passwords.
    io.debezium: "off"
    org.apache.kafka: "off"
    org.mongodb: "off"
    com.github.shyiko: "off"
    com.zaxxer.hikari: error
    io.temporal.internal: error
    io.temporal.internal.worker.BasePoller: "off"
    org.springframework.boot.web.server.servlet.context: error
