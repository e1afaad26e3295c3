package dev.weir.spring;

import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.Environment;

/**
 * Stops an application whose server replaces the peer by a forwarded address before Weir sees it. A
 * client could then choose its own address, and so pass any limit by address.
 *
 * @param transparentServer the simple name of the one server that Weir can look beneath
 */
record ForwardedHeadersCheck(String transparentServer)
    implements ApplicationListener<WebServerInitializedEvent> {
  private static final String STRATEGY = "server.forward-headers-strategy";

  @Override
  public void onApplicationEvent(WebServerInitializedEvent event) {
    String server = event.getWebServer().getClass().getSimpleName();
    if (!server.equals(transparentServer)
        && isNative(event.getApplicationContext().getEnvironment())) {
      throw new IllegalStateException(
          ("%s is 'native', which is also the default on cloud platforms, so %s hides the real"
                  + " peer and clients could choose their own address. Set %1$s=framework, and name your"
                  + " proxy in the policy's trusted_proxies.")
              .formatted(STRATEGY, server));
    }
  }

  private static boolean isNative(Environment environment) {
    String strategy = environment.getProperty(STRATEGY);
    if (strategy != null) {
      return strategy.strip().equalsIgnoreCase("native");
    }
    CloudPlatform platform = CloudPlatform.getActive(environment);
    return platform != null && platform.isUsingForwardHeaders();
  }
}
