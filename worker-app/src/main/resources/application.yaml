rowferry:
  worker:
    chunk-slots: 4
    grace: 20s
    host-patience: 5m

server:
  address: 127.0.0.1
  # Any free port, so that several workers can share a host.
  port: 0
  tomcat.threads.min-spare: 1

spring:
  application.name: rowferry-worker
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
    # The starter makes the factory; WorkerLifecycle fills and starts it.
    workers-auto-discovery.register-activity-beans: false
    start-workers: false

management:
  endpoints.web.exposure.include: health, prometheus
  endpoint.health:
    probes.enabled: true
    group.readiness.include: readinessState, temporal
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
    # These repeat, with a stack trace, each failure that a step or a run has already reported.
    io.temporal.internal.activity: error
    io.temporal.internal.sync.WorkflowExecutionHandler: error
    io.temporal.internal.worker.ActivityWorker: error
    io.temporal.internal.worker.ShutdownManager: error
    # TemporalConnectivity reports an outage of Temporal in one line.
    io.temporal.internal.worker.BasePoller: error
    org.springframework.boot.web.server.servlet.context: error
    # A pool replaces broken connections by itself; the step that met one reports it.
    com.zaxxer.hikari: error
