package dev.weir.engine.admission;

import dev.weir.request.RequestView;
import dev.weir.route.ClientAddressResolver;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Warns, once, of a proxy that {@code trusted_proxies} seems to lack. */
public final class UntrustedProxyWarning {
  private final AtomicBoolean proxyReported = new AtomicBoolean();
  private final Consumer<String> warnings;

  public UntrustedProxyWarning(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  void check(RequestView request, ClientAddressResolver addresses) {
    if (!proxyReported.get()
        && addresses.isUntrustedProxy(request)
        && proxyReported.compareAndSet(false, true)) {
      warnings.accept(
          request.peer()
              + " sent X-Forwarded-For but is not a trusted proxy, so all of its clients count"
              + " as one address. If it is your proxy, add: trusted_proxies: [\"%s\"]"
                  .formatted(request.peer()));
    }
  }
}
