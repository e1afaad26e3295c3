package dev.weir.cli;

import dev.weir.gateway.Gateway;
import dev.weir.policy.Policy;
import dev.weir.policy.Serving.Endpoint;
import dev.weir.time.Clock;
import java.io.IOException;
import java.io.PrintStream;
import java.util.concurrent.CountDownLatch;

/** Starting a gateway, and keeping it until the process is told to stop. */
final class Serve {
  private Serve() {}

  static Gateway start(Policy policy) {
    try {
      return Gateway.start(policy, Clock.system());
    } catch (IOException e) {
      throw new BadInputException("weir: " + e.getMessage());
    }
  }

  static String url(Endpoint address) {
    String host = address.host().contains(":") ? "[" + address.host() + "]" : address.host();
    return "http://" + host + ":" + address.port();
  }

  static void announce(Gateway gateway, PrintStream out) {
    for (Endpoint address : gateway.addresses()) {
      out.println("Weir is listening on " + url(address) + " (" + gateway.transport() + ")");
    }
    Endpoint admin = gateway.adminAddress();
    if (admin != null) {
      out.println("Health and metrics are on " + url(admin));
    }
  }

  /** On SIGTERM or Ctrl-C, drains and ends the process as one that has done its job. */
  static void drainOnSignal(Gateway gateway) {
    Runnable drain =
        () -> {
          try {
            gateway.shutDown();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
          Runtime.getRuntime().halt(0);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(drain, "weir-shutdown"));
  }

  static void awaitSignal() throws InterruptedException {
    new CountDownLatch(1).await();
  }
}
