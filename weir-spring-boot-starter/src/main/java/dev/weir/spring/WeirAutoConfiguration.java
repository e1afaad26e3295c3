package dev.weir.spring;

import dev.weir.guard.live.LiveWeir;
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
  LiveWeir weir(
      Environment environment,
      ResourceLoader resources,
      ObjectProvider<Clock> clock,
      ObjectProvider<BasePath> base) {
    String basePath = base.stream().map(BasePath::path).findFirst().orElse(null);
    LiveWeir weir =
        new LiveWeir(clock.getIfAvailable(Clock::system), environment::getProperty, basePath);
    return PolicyLocation.load(weir, environment.getProperty("weir.policy"), resources);
  }

  @Bean
  static GuardedBeans weirGuardedBeans(ObjectProvider<LiveWeir> weir) {
    return new GuardedBeans(weir);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class OnServlets {
    /** After Spring's own observation of requests, and well before Spring Security. */
    private static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 10;

    @Bean
    BasePath weirBasePath(Environment environment) {
      return BasePath.of(environment, "server.servlet.context-path");
    }

    @Bean
    HiddenPeerCheck weirHiddenPeerCheck() {
      return new HiddenPeerCheck("TomcatWebServer");
    }

    @Bean
    FilterRegistrationBean<ServletDoor> weirFilter(LiveWeir weir) {
      FilterRegistrationBean<ServletDoor> filter =
          new FilterRegistrationBean<>(new ServletDoor(weir));
      filter.setDispatcherTypes(DispatcherType.REQUEST);
      filter.setOrder(ORDER);
      return filter;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(TomcatWebServerFactory.class)
    static class OnTomcat {
      @Bean
      WebServerFactoryCustomizer<TomcatWebServerFactory> weirPeerValve() {
        return PeerValve::addTo;
      }
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class OnWebFlux {
    @Bean
    BasePath weirBasePath(Environment environment) {
      return BasePath.of(environment, "spring.webflux.base-path");
    }

    @Bean
    HiddenPeerCheck weirHiddenPeerCheck() {
      return new HiddenPeerCheck("NettyWebServer");
    }

    @Bean
    ReactiveDoor weirHandlerDecorator(LiveWeir weir) {
      return new ReactiveDoor(weir);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class WithMicrometer {
    @Bean
    MeterBinder weirMetrics(LiveWeir weir) {
      return new WeirMeters(weir);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(Endpoint.class)
  static class WithActuator {
    @Bean
    WeirEndpoint weirEndpoint(LiveWeir weir) {
      return new WeirEndpoint(weir);
    }
  }
}
