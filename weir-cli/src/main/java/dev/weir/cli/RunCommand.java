package dev.weir.cli;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.PolicyWatcher;
import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.PolicyValues;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "run",
    description = "Serve a policy, and reload it when the file changes.",
    customSynopsis = {"weir run FILE", "   or: weir run --to URL [--limit RATE] [--listen ADDR]"},
    footer = {
      "",
      "Examples:",
      "  weir run weir.yaml",
      "  weir run --to http://127.0.0.1:9000 --limit 100/min"
    })
@SuppressWarnings("NullAway.Init")
final class RunCommand implements Callable<Integer> {
  /** The options reach this as variables, so that no text of theirs is read as YAML. */
  private static final String QUICK_POLICY =
      """
      listen: "${LISTEN}"
      routes:
        api:
          path: /**
          to: "${TO}"
      """;

  private static final String QUICK_LIMIT =
      """
          limits:
            per-ip: { per: ip, rate: "${LIMIT}" }
      """;

  @ParentCommand private Main main;
  @Spec private CommandSpec spec;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "The policy.")
  private @Nullable Path file;

  @Option(names = "--to", paramLabel = "URL", description = "The backend, in place of a file.")
  private @Nullable String to;

  @Option(names = "--limit", paramLabel = "RATE", description = "For each address, as in 100/min.")
  private @Nullable String limit;

  @Option(names = "--listen", paramLabel = "ADDR", description = "A port or HOST:PORT (8080).")
  private @Nullable String listen;

  @Override
  public Integer call() throws InterruptedException {
    Gateway gateway = file != null ? fromFile(file) : fromOptions();
    Serve.drainOnSignal(gateway);
    Serve.announce(gateway, main.terminal().out());
    Serve.awaitSignal();
    return 0;
  }

  private Gateway fromFile(Path file) {
    if (to != null || limit != null || listen != null) {
      throw badUsage("Give either FILE or --to; with a file, its own settings apply.");
    }
    PolicyWatcher watcher = new PolicyWatcher(file, main.terminal().env()::get);
    LoadedPolicy loaded = PolicyFiles.load(file, main.terminal());
    // The gateway logs the warnings itself, as it does for each later certificate.
    PolicyFiles.checkCertificates(loaded);
    Gateway gateway = Serve.start(loaded.policy(), StateHome.ofFile(file, main.terminal().env()));
    watcher.start(gateway);
    return gateway;
  }

  private Gateway fromOptions() {
    if (to == null) {
      throw badUsage("Give a policy FILE, or a backend with --to.");
    }
    String address = listen == null ? "8080" : listen;
    Map<String, String> values = new HashMap<>();
    values.put("TO", checked("--to", to, PolicyValues::server));
    values.put("LISTEN", checked("--listen", address, PolicyValues::listenAddress));
    if (limit != null) {
      values.put("LIMIT", checked("--limit", limit, PolicyValues::rate));
    }
    try {
      String text = limit == null ? QUICK_POLICY : QUICK_POLICY + QUICK_LIMIT;
      Policy policy = PolicyLoader.load(text, "the options", values::get).policy();
      return Serve.start(policy, StateHome.ofOptions(to, address, main.terminal().env()));
    } catch (PolicyException e) {
      throw badUsage(e.problems().get(0).cause());
    }
  }

  private String checked(String option, String text, Consumer<String> parser) {
    try {
      parser.accept(text);
      return text;
    } catch (IllegalArgumentException e) {
      throw badUsage(option + ": " + e.getMessage());
    }
  }

  private ParameterException badUsage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
