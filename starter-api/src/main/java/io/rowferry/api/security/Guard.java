package io.rowferry.api.security;

import jakarta.servlet.DispatcherType;
import java.io.IOException;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** Requires a token on every route but sign-in and health. */
@Configuration(proxyBeanMethods = false)
class Guard {
  @Bean
  Administrator administrator() throws IOException {
    return new Administrator(System.getenv(), System.err);
  }

  @Bean
  JwtDecoder tokenDecoder(Tokens tokens) {
    return tokens.decoder();
  }

  @Bean
  SecurityFilterChain routes(
      HttpSecurity http, @Qualifier("handlerExceptionResolver") HandlerExceptionResolver problems) {
    AuthenticationEntryPoint refusal =
        (request, response, failure) -> problems.resolveException(request, response, null, failure);
    // No cookie carries authority here, so there is no request to forge.
    return http.csrf(AbstractHttpConfigurer::disable)
        .logout(AbstractHttpConfigurer::disable)
        .sessionManagement(
            sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .authorizeHttpRequests(
            routes ->
                routes
                    .dispatcherTypeMatchers(DispatcherType.ERROR)
                    .permitAll()
                    .requestMatchers("/auth/signin", "/actuator/health/**")
                    .permitAll()
                    .anyRequest()
                    .authenticated())
        .oauth2ResourceServer(
            server -> server.jwt(Customizer.withDefaults()).authenticationEntryPoint(refusal))
        .exceptionHandling(failures -> failures.authenticationEntryPoint(refusal))
        .build();
  }
}
