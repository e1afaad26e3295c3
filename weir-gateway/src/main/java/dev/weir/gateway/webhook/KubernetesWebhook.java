package dev.weir.gateway.webhook;

import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.admin.AdminRouter;
import dev.weir.gateway.admin.AdminService;
import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.RequestHandler;
import dev.weir.gateway.listen.CompiledListener;
import dev.weir.gateway.listen.Listeners;
import dev.weir.gateway.tls.CertificateLoader;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A running webhook: one TLS port, whose certificate follows its files. */
public final class KubernetesWebhook implements AutoCloseable {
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

  private record WebhookPort(RequestHandler service, ServerSettings serving)
      implements ListeningPortContext {}

  private final ServerSettings serving;
  private final CertificateLoader certificates;
  private final AdminService service;
  private final WorkerEventLoopGroup loop;
  private final Listeners listeners;

  private KubernetesWebhook(ServerSettings serving, Clock clock) throws IOException {
    this.serving = serving;
    AdminRouter paths = new AdminRouter();
    paths.open("/validate", MAX_BODY_BYTES, AdmissionReviewHandler::review);
    paths.page("/healthz", request -> AdminResponse.text("ok\n"));
    certificates = new CertificateLoader(clock);
    service = new AdminService(paths, () -> null);
    loop =
        WorkerEventLoopGroup.start(
            "weir-webhook", 1, ServerSettings.Transport.NIO, ResourceLimits.ofProcess(), clock);
    loop.budget().setMaxConnections(serving.maxConnections());
    listeners = new Listeners(loop, new WebhookPort(service, serving), false);
  }

  /** Starts serving. The exception's message says which address or file failed, and why. */
  public static KubernetesWebhook start(String address, Path cert, Path key, Clock clock)
      throws IOException {
    Map<String, String> options =
        Map.of("LISTEN", address, "CERT", cert.toString(), "KEY", key.toString());
    Policy settings;
    try {
      settings = PolicyLoader.load(SETTINGS, "the options", options::get).policy();
    } catch (PolicyException e) {
      throw new IOException(e.problems().get(0).cause(), e);
    }
    KubernetesWebhook webhook = new KubernetesWebhook(settings.server(), clock);
    try {
      webhook.listeners.add(CompiledListener.of(settings, webhook.certificates));
    } catch (IOException e) {
      webhook.close();
      throw e;
    }
    return webhook;
  }

  /** With the port that was really given. */
  public ServerSettings.Endpoint address() {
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
