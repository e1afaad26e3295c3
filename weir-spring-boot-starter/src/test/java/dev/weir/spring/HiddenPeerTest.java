package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.tomcat.reactive.TomcatReactiveWebServerFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

class HiddenPeerTest {
  @TempDir Path folder;

  @EnableAutoConfiguration
  static class WebFluxOnTomcat {
    @Bean
    TomcatReactiveWebServerFactory tomcat() {
      return new TomcatReactiveWebServerFactory();
    }
  }

  private ConfigurableApplicationContext startInTheCloud(String... properties) throws IOException {
    Path policy = Files.writeString(folder.resolve("weir.yaml"), "routes: { all: { path: /** } }");
    return new SpringApplicationBuilder(WebFluxOnTomcat.class)
        .web(WebApplicationType.REACTIVE)
        .properties(
            "weir.policy=" + policy,
            "server.port=0",
            "server.address=127.0.0.1",
            "server.shutdown=immediate",
            "spring.main.banner-mode=off",
            "spring.main.cloud-platform=kubernetes",
            "logging.level.root=off")
        .properties(properties)
        .run();
  }

  @Test
  void aServerThatWouldLetClientsChooseTheirAddressStartsOnlyWithTheAdvisedSetting()
      throws IOException {
    String advice = "server.forward-headers-strategy=framework";
    assertThatThrownBy(this::startInTheCloud).rootCause().hasMessageContaining(advice);
    try (ConfigurableApplicationContext started = startInTheCloud(advice)) {
      assertThat(started.isRunning()).isTrue();
    }
  }
}
