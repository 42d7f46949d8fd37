rowferry:
  open-signup: false
  temporal-ui: ""
  history.keep: 365d
  etl.transforms: name=upper, email=lower, amount=round:2

server:
  address: 127.0.0.1
  port: 8080

spring:
  application.name: rowferry-api
  main:
    banner-mode: "off"
    log-startup-info: false
  jackson.default-property-inclusion: non_null
  lifecycle.timeout-per-shutdown-phase: 10s
  mvc:
    formcontent.filter.enabled: false
    servlet.load-on-startup: 1
  servlet.multipart.enabled: false
  task.scheduling.pool.size: 3
  web.resources.cache.cachecontrol.no-cache: true
  temporal:
    namespace: ${TEMPORAL_NAMESPACE:default}
    connection:
      target: ${TEMPORAL_ADDRESS:127.0.0.1:7233}
      api-key: ${TEMPORAL_API_KEY:}
      enable-https: ${TEMPORAL_TLS:}

springdoc:
  api-docs.enabled: true
  default-produces-media-type: application/json
  swagger-ui:
    enabled: true
    disable-swagger-default-url: true
    tags-sorter: alpha
    validator-url: none

management:
  endpoints.web.exposure.include: health, prometheus
  endpoint.health:
    probes.enabled: true
    # Without Temporal, accounts, jobs and the history can still be used.
    group.readiness.include: readinessState, store
  metrics.distribution.slo.http.server.requests: 50ms, 100ms, 250ms, 500ms, 1s, 5s
  tracing:
    sampling.probability: 1.0
    export.zipkin:
      endpoint: ${ZIPKIN_URL:}/api/v2/spans
      # An empty ZIPKIN_URL makes this read zipkin-at below, which turns the export off.
      enabled: ${zipkin-at${ZIPKIN_URL:}:true}
zipkin-at: false

logging:
  pattern.console: "%d{yyyy-MM-dd'T'HH:mm:ssXXX} %-5p %logger{0}: %m%n%wEx"
  level:
    root: warn
    io.rowferry: info
    org.springframework.web: error
    org.springframework.boot.web.server.servlet.context: error
    org.springdoc: error
    org.flywaydb: error
    com.zaxxer.hikari: error
    # BackgroundTask reports an outage of Temporal in one line.
    io.temporal.internal.worker.BasePoller: error
