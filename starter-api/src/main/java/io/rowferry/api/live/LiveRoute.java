package io.rowferry.api.live;

import org.springframework.context.annotation.Configuration;
import org.springframework.web.socket.config.annotation.EnableWebSocket;
import org.springframework.web.socket.config.annotation.WebSocketConfigurer;
import org.springframework.web.socket.config.annotation.WebSocketHandlerRegistry;

/** Puts the feed at {@code /api/live}. */
@Configuration(proxyBeanMethods = false)
@EnableWebSocket
class LiveRoute implements WebSocketConfigurer {
  private final LiveUpdateHandler feed;

  LiveRoute(LiveUpdateHandler feed) {
    this.feed = feed;
  }

  /** Allows any origin, because a socket is useless without a token. */
  @Override
  public void registerWebSocketHandlers(WebSocketHandlerRegistry registry) {
    registry.addHandler(feed, "/api/live").setAllowedOriginPatterns("*");
  }
}
