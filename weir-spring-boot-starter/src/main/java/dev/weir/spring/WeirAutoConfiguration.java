package dev.weir.spring;

import dev.weir.guard.EmbeddedWeir;
import dev.weir.time.Clock;
import io.micrometer.core.instrument.binder.MeterBinder;
import jakarta.servlet.DispatcherType;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.tomcat.TomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;

/** Loads the policy, and puts it before the application's requests and guarded methods. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "weir.enabled", matchIfMissing = true)
public final class WeirAutoConfiguration {
  /** What the path of every request starts with. Only a web application has one. */
  record BasePath(String path) {
    static BasePath of(Environment environment, String property) {
      String path = environment.getProperty(property, "").strip();
      return new BasePath(path.startsWith("/") ? path : "/" + path);
    }
  }

  WeirAutoConfiguration() {}

  @Bean
  EmbeddedWeir weir(
      Environment environment,
      ResourceLoader resources,
      ObjectProvider<Clock> clock,
      ObjectProvider<BasePath> base) {
    String basePath = base.stream().map(BasePath::path).findFirst().orElse(null);
    EmbeddedWeir weir =
        new EmbeddedWeir(clock.getIfAvailable(Clock::system), environment::getProperty, basePath);
    return PolicyLocation.load(weir, environment.getProperty("weir.policy"), resources);
  }

  @Bean
  static GuardedBeanPostProcessor weirGuardedBeans(ObjectProvider<EmbeddedWeir> weir) {
    return new GuardedBeanPostProcessor(weir);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class ServletConfiguration {
    /** After Spring's own observation of requests, and well before Spring Security. */
    private static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 10;

    @Bean
    BasePath weirBasePath(Environment environment) {
      return BasePath.of(environment, "server.servlet.context-path");
    }

    @Bean
    ForwardedHeadersCheck weirHiddenPeerCheck() {
      return new ForwardedHeadersCheck("TomcatWebServer");
    }

    @Bean
    FilterRegistrationBean<WeirServletFilter> weirFilter(EmbeddedWeir weir) {
      FilterRegistrationBean<WeirServletFilter> filter =
          new FilterRegistrationBean<>(new WeirServletFilter(weir.engine()));
      filter.setDispatcherTypes(DispatcherType.REQUEST);
      filter.setOrder(ORDER);
      return filter;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(TomcatWebServerFactory.class)
    static class OnTomcat {
      @Bean
      WebServerFactoryCustomizer<TomcatWebServerFactory> weirPeerValve() {
        return PeerAddressValve::addTo;
      }
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class WebFluxConfiguration {
    @Bean
    BasePath weirBasePath(Environment environment) {
      return BasePath.of(environment, "spring.webflux.base-path");
    }

    @Bean
    ForwardedHeadersCheck weirHiddenPeerCheck() {
      return new ForwardedHeadersCheck("NettyWebServer");
    }

    @Bean
    WeirWebFilter weirHandlerDecorator(EmbeddedWeir weir) {
      return new WeirWebFilter(weir.engine());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class MicrometerConfiguration {
    @Bean
    MeterBinder weirMetrics(EmbeddedWeir weir) {
      return new RequestMeters(weir.engine());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Endpoint.class)
  static class ActuatorConfiguration {
    @Bean
    WeirEndpoint weirEndpoint(EmbeddedWeir weir) {
      return new WeirEndpoint(weir);
    }
  }
}
