package dev.weir.cli;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.telemetry.AsyncStderrLog;
import dev.weir.live.LearningLoop;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.time.Clock;
import java.io.PrintStream;
import java.util.concurrent.CountDownLatch;
import org.slf4j.LoggerFactory;

/** Announcing a gateway, and keeping it until the process is told to stop. */
final class GatewayRunner {
  /** The same as the JVM's own option gives. */
  private static final int OUT_OF_MEMORY_STATUS = 3;

  private GatewayRunner() {}

  /** Starts the thread that {@code abuse} and {@code learn} need, which a reload may add. */
  static void learnFrom(Gateway gateway) {
    new LearningLoop(gateway.engine())
        .start(
            Clock.system(),
            e ->
                LoggerFactory.getLogger(LearningLoop.class)
                    .error("Learning from traffic failed", e));
  }

  static String url(Endpoint address) {
    return url("http", address);
  }

  static String url(String scheme, Endpoint address) {
    String host = address.host().contains(":") ? "[" + address.host() + "]" : address.host();
    return scheme + "://" + host + ":" + address.port();
  }

  static void announce(Gateway gateway, PrintStream out) {
    for (ServerSettings.ListenerSettings listener : gateway.listeners()) {
      String url = url(listener.tls().isEmpty() ? "http" : "https", listener.address());
      String notes = gateway.transport() + (listener.proxyProtocol() ? ", PROXY protocol" : "");
      out.println("Weir is listening on " + url + " (" + notes + ")");
    }
    Endpoint decisions = gateway.decisionAddress();
    if (decisions != null) {
      out.println("The decision service is on " + url(decisions));
    }
    Endpoint admin = gateway.adminAddress();
    if (admin != null) {
      out.println("The dashboard, health and metrics are on " + url(admin));
    }
  }

  /** Finishes the requests in progress, and closes. */
  interface GracefulShutdown {
    void shutDown() throws InterruptedException;
  }

  static void drainOnSignal(Gateway gateway) {
    drainOnSignal(gateway::shutDown);
  }

  /**
   * On SIGTERM or Ctrl-C, drains and ends the process as one that has done its job. Until then, no
   * thread waits for standard error.
   */
  static void drainOnSignal(GracefulShutdown server) {
    exitOnOutOfMemory(System.err);
    AsyncStderrLog log = AsyncStderrLog.install();
    Runnable drain =
        () -> {
          try {
            server.shutDown();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          } finally {
            log.close();
          }
          Runtime.getRuntime().halt(0);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(drain, "weir-shutdown"));
  }

  /** A process without memory fails every request, so it is better restarted. */
  private static void exitOnOutOfMemory(PrintStream err) {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          if (!(error instanceof OutOfMemoryError)) {
            LoggerFactory.getLogger(GatewayRunner.class)
                .error("Thread {} failed", thread.getName(), error);
            return;
          }
          try {
            err.println("weir: terminating due to " + error);
          } finally {
            Runtime.getRuntime().halt(OUT_OF_MEMORY_STATUS);
          }
        });
  }

  static void awaitSignal() throws InterruptedException {
    new CountDownLatch(1).await();
  }
}
