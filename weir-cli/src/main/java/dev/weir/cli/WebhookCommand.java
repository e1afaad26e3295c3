package dev.weir.cli;

import dev.weir.gateway.webhook.KubernetesWebhook;
import dev.weir.loader.SettingParser;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "webhook",
    description = "Run a Kubernetes admission webhook that rejects bad policies.",
    footer = {
      "",
      "POST /validate checks a ConfigMap that has the label weir.dev/policy, whose",
      "value is the policy's key. The certificate is read again when it changes.",
      "",
      "Example:",
      "  weir webhook --cert tls.crt --key tls.key"
    })
@SuppressWarnings("NullAway.Init")
final class WebhookCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Spec private CommandSpec spec;

  @Option(
      names = "--cert",
      required = true,
      paramLabel = "FILE",
      description = "The certificate chain, in PEM.")
  private Path cert;

  @Option(
      names = "--key",
      required = true,
      paramLabel = "FILE",
      description = "The private key, in PEM.")
  private Path key;

  @Option(names = "--listen", paramLabel = "ADDR", description = "A port or HOST:PORT (8443).")
  private String listen = "8443";

  @Override
  public Integer call() throws InterruptedException {
    KubernetesWebhook webhook = start();
    String url = GatewayRunner.url("https", webhook.address());
    GatewayRunner.drainOnSignal(webhook::shutDown);
    main.terminal().out().println("Weir is listening on " + url + " (admission webhook)");
    GatewayRunner.awaitSignal();
    return 0;
  }

  private KubernetesWebhook start() {
    OptionConverters.parse(spec, "--listen", listen, SettingParser::listenAddress);
    try {
      return KubernetesWebhook.start(listen, cert, key, Clock.system());
    } catch (IOException e) {
      throw new BadInputException("weir: " + e.getMessage());
    }
  }
}
