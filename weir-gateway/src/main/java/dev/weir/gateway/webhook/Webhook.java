package dev.weir.gateway.webhook;

import dev.weir.gateway.admin.AdminAnswer;
import dev.weir.gateway.admin.AdminPaths;
import dev.weir.gateway.admin.AdminService;
import dev.weir.gateway.listen.Entrance;
import dev.weir.gateway.listen.Listeners;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.stream.Port;
import dev.weir.gateway.stream.Service;
import dev.weir.gateway.tls.Certificates;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.Serving;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A running webhook: one TLS port, whose certificate follows its files. */
public final class Webhook implements AutoCloseable {
  /** A review holds the old and the new object, and the API server takes 3 MB for each. */
  static final int MAX_BODY_BYTES = 8 << 20;

  /** The options reach this as variables, so that no text of theirs is read as YAML. */
  private static final String SETTINGS =
      """
      listen: { address: "${LISTEN}", tls: { cert: "${CERT}", key: "${KEY}" } }
      admin: false
      max_connections: 64
      max_streams: 4
      shutdown: { drain: 10s }
      """;

  private record OnlyPort(Service service, Serving serving) implements Port {}

  private final Serving serving;
  private final Certificates certificates;
  private final AdminService service;
  private final Loops loop;
  private final Listeners listeners;

  private Webhook(Serving serving, Clock clock) throws IOException {
    this.serving = serving;
    AdminPaths paths = new AdminPaths();
    paths.open("/validate", MAX_BODY_BYTES, Reviews::answer);
    paths.page("/healthz", request -> AdminAnswer.text("ok\n"));
    certificates = new Certificates(clock);
    service = new AdminService(paths, () -> null);
    loop = Loops.start("weir-webhook", 1, Serving.Transport.NIO, clock);
    listeners = new Listeners(loop, new OnlyPort(service, serving), false);
  }

  /** Starts serving. The exception's message says which address or file failed, and why. */
  public static Webhook start(String address, Path cert, Path key, Clock clock) throws IOException {
    Map<String, String> options =
        Map.of("LISTEN", address, "CERT", cert.toString(), "KEY", key.toString());
    Policy settings;
    try {
      settings = PolicyLoader.load(SETTINGS, "the options", options::get).policy();
    } catch (PolicyException e) {
      throw new IOException(e.problems().get(0).cause(), e);
    }
    Webhook webhook = new Webhook(settings.serving(), clock);
    try {
      webhook.listeners.add(Entrance.of(settings, webhook.certificates));
    } catch (IOException e) {
      webhook.close();
      throw e;
    }
    return webhook;
  }

  /** With the port that was really given. */
  public Serving.Endpoint address() {
    return listeners.inUse().get(0).address();
  }

  /** Stops listening, lets open reviews finish, and closes. */
  public void shutDown() throws InterruptedException {
    try {
      listeners.keepOnly(List.of());
      listeners.awaitNoConnections(serving.shutdown().drain());
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    service.close();
    loop.close();
    certificates.close();
  }
}
