server:
  address: 127.0.0.1
  port: 8080

spring:
  application.name: rowferry-api
  main:
    banner-mode: "off"
    log-startup-info: false
  mvc:
    formcontent.filter.enabled: false
    servlet.load-on-startup: 1
  servlet.multipart.enabled: false
  temporal:
    namespace: ${TEMPORAL_NAMESPACE:default}
    connection:
      target: ${TEMPORAL_ADDRESS:127.0.0.1:7233}
      api-key: ${TEMPORAL_API_KEY:}
      enable-https: ${TEMPORAL_TLS:}

logging:
  pattern.console: "%d{yyyy-MM-dd'T'HH:mm:ssXXX} %-5p %logger{0}: %m%n%wEx"
  level:
    root: warn
    io.rowferry: info
    org.springframework.web: error
    org.springframework.boot.web.server.servlet.context: error
