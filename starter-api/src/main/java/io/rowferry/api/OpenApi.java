package io.rowferry.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.job.IncrementalSpec;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.Setting;
import io.rowferry.workflows.job.SinkSpec;
import io.rowferry.workflows.job.SourceSpec;
import io.rowferry.workflows.job.TableSpec;
import io.rowferry.workflows.job.WebhookSpec;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The parts of the OpenAPI description that do not come from the controllers. */
@Configuration(proxyBeanMethods = false)
class OpenApi {
  private static final String SCHEME = "token";

  @Bean
  OpenAPI description() {
    return new OpenAPI()
        .info(
            new Info()
                .title("Rowferry")
                .version(
                    requireNonNullElse(
                        OpenApi.class.getPackage().getImplementationVersion(), "not packaged"))
                .description(
                    "Get a token from POST /auth/signin, and enter it under Authorize. Every error is an RFC 9457 problem document."))
        .components(
            new Components()
                .addSecuritySchemes(
                    SCHEME,
                    new SecurityScheme()
                        .type(SecurityScheme.Type.HTTP)
                        .scheme("bearer")
                        .bearerFormat("JWT")))
        .addSecurityItem(new SecurityRequirement().addList(SCHEME));
  }

  /** A setting has the same help here as on the command line. */
  @Bean
  OpenApiCustomizer settingsHelp() {
    return api -> {
      for (Class<?> type :
          List.of(
              Job.class,
              SourceSpec.class,
              SinkSpec.class,
              TableSpec.class,
              IncrementalSpec.class,
              WebhookSpec.class)) {
        Schema<?> schema =
            requireNonNull(api.getComponents().getSchemas().get(type.getSimpleName()));
        for (RecordComponent field : type.getRecordComponents()) {
          Setting setting = field.getAnnotation(Setting.class);
          if (setting != null) {
            requireNonNull(schema.getProperties().get(field.getName()))
                .setDescription(setting.help());
          }
        }
      }
      requireNonNull(api.getComponents().getSchemas().get(Job.class.getSimpleName()))
          .setExample(
              Map.of(
                  "source",
                  Map.of("connection", "shop", "table", "orders"),
                  "sink",
                  Map.of("connection", "warehouse")));
    };
  }
}
