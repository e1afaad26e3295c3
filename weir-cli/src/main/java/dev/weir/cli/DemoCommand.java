package dev.weir.cli;

import static java.util.Objects.requireNonNull;

import dev.weir.cli.demo.DemoClients;
import dev.weir.cli.demo.DemoFolder;
import dev.weir.cli.demo.DemoScript;
import dev.weir.cli.demo.DemoShop;
import dev.weir.cli.demo.StoryPanel;
import dev.weir.gateway.Gateway;
import dev.weir.gateway.source.FilePolicySource;
import dev.weir.gateway.source.PolicyRejectedException;
import dev.weir.gateway.source.PolicyReloader;
import dev.weir.time.Clock;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = "Run a demo shop through an attack and an outage, with the dashboard.",
    footer = {"", "Examples:", "  weir demo", "  weir demo --once --pace 3"})
@SuppressWarnings("NullAway.Init")
final class DemoCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Spec private CommandSpec spec;

  @Option(
      names = "--once",
      description = "Stop after the last stage instead of continuing to serve.")
  private boolean once;

  @Option(
      names = "--pace",
      paramLabel = "SECONDS",
      defaultValue = "10",
      description = "How long each stage lasts. The default is ${DEFAULT-VALUE}.")
  private int pace;

  private final String token = UUID.randomUUID().toString().replace("-", "");

  @Override
  public Integer call() throws IOException, InterruptedException, PolicyRejectedException {
    if (pace < 0) {
      throw new ParameterException(spec.commandLine(), "--pace: give 0 seconds or more");
    }
    try (DemoFolder scratch = new DemoFolder();
        DemoShop shop = new DemoShop();
        PolicyReloader served = start(scratch, shop);
        DemoClients crowd =
            new DemoClients(GatewayRunner.url(served.gateway().addresses().get(0)))) {
      if (!once) {
        GatewayRunner.drainOnSignal(
            () -> {
              served.gateway().shutDown();
              scratch.delete();
            });
      }
      play(served.gateway(), shop, crowd);
    }
    return 0;
  }

  private void play(Gateway gateway, DemoShop shop, DemoClients crowd) throws InterruptedException {
    PrintStream out = main.terminal().out();
    String link = GatewayRunner.url(requireNonNull(gateway.adminAddress())) + "/#token=" + token;
    StoryPanel panel = new StoryPanel(gateway);
    GatewayRunner.announce(gateway, out);
    out.println("\nOpen this link to watch, with the switches unlocked:\n\n   " + link);
    DemoScript story = new DemoScript(shop, crowd, panel, out, Duration.ofSeconds(pace));
    story.play();
    while (!once) {
      story.invite(link);
      shop.awaitEncore();
      story.play();
    }
  }

  /** On the usual ports or, if one is taken, on any. */
  private PolicyReloader start(DemoFolder scratch, DemoShop shop)
      throws IOException, PolicyRejectedException {
    Path file = Files.writeString(scratch.resolve("demo.yaml"), shop.policy());
    FilePolicySource source =
        new FilePolicySource(file, scratch.resolve("history"), Clock.system());
    try {
      return PolicyReloader.start(source, values(8080, 9901)::get, Clock.system(), null);
    } catch (IOException taken) {
      return PolicyReloader.start(source, values(0, 0)::get, Clock.system(), null);
    }
  }

  /** All that the policy can read: none of the real environment. */
  private Map<String, String> values(int port, int adminPort) {
    return Map.of(
        "LISTEN", "127.0.0.1:" + port, "ADMIN", "127.0.0.1:" + adminPort, "ADMIN_TOKEN", token);
  }
}
