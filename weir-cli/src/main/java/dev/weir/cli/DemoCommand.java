package dev.weir.cli;

import dev.weir.cli.demo.Shop;
import dev.weir.cli.demo.Tour;
import dev.weir.gateway.Gateway;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.time.Clock;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "demo", description = "Show a limit and a breaker at work before a small shop.")
@SuppressWarnings("NullAway.Init")
final class DemoCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Option(names = "--once", description = "Stop after the tour, rather than go on serving.")
  private boolean once;

  @Override
  public Integer call() throws IOException, InterruptedException, PolicyException {
    PrintStream out = main.terminal().out();
    try (Shop shop = new Shop();
        Gateway gateway = start(shop)) {
      out.println("The policy:\n\n" + Shop.policy().indent(2));
      Serve.announce(gateway, out);
      Tour tour = new Tour(Serve.url(gateway.addresses().get(0)), shop, out);
      tour.play();
      if (!once) {
        Serve.drainOnSignal(gateway);
        tour.invite();
        Serve.awaitSignal();
      }
    }
    return 0;
  }

  /** On the usual port or, if that is taken, on any. */
  private static Gateway start(Shop shop) throws IOException, PolicyException {
    try {
      return Gateway.start(policy(shop, 8080), Clock.system());
    } catch (IOException taken) {
      return Serve.start(policy(shop, 0), null);
    }
  }

  private static Policy policy(Shop shop, int port) throws IOException, PolicyException {
    Map<String, String> values = Map.of("LISTEN", "127.0.0.1:" + port, "SHOP", shop.url());
    return PolicyLoader.load(Shop.policy(), "demo.yaml", values::get).policy();
  }
}
