package dev.weir.cli;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.source.FilePolicySource;
import dev.weir.gateway.source.FixedPolicySource;
import dev.weir.gateway.source.PolicyRejectedException;
import dev.weir.gateway.source.PolicyReloader;
import dev.weir.gateway.source.PolicySource;
import dev.weir.gateway.source.StoredPolicies;
import dev.weir.gateway.source.StoredPolicySource;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.loader.SettingParser;
import dev.weir.plugin.policy.PolicyStoreSettings;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "run",
    description = "Serve a policy, and reload it when it changes.",
    customSynopsis = {
      "weir run FILE",
      "   or: weir run --etcd URL",
      "   or: weir run --to URL [--limit RATE] [--listen ADDR]"
    },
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

  @Mixin
  @SuppressWarnings("UnusedVariable")
  private PluginOption plugins;

  @Spec private CommandSpec spec;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "The policy.")
  private @Nullable Path file;

  @Option(names = "--to", paramLabel = "URL", description = "The backend, instead of a file.")
  private @Nullable String to;

  @Option(
      names = "--limit",
      paramLabel = "RATE",
      description = "The rate for each client address, such as 100/min.")
  private @Nullable String limit;

  @Option(names = "--listen", paramLabel = "ADDR", description = "A port or HOST:PORT (8080).")
  private @Nullable String listen;

  @Mixin private PolicyStoreOptions store;

  @Override
  public Integer call() throws InterruptedException {
    boolean quick = to != null || limit != null || listen != null;
    if (Stream.of(file != null, store.anyGiven(), quick).filter(given -> given).count() > 1) {
      throw badUsage("Give only one of FILE, --etcd and --to; a policy's own settings apply.");
    }
    Gateway gateway;
    try {
      gateway = file != null ? fromFile(file) : store.anyGiven() ? fromStore() : fromOptions();
    } catch (PolicyException | PolicyRejectedException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      throw new BadInputException("weir: " + e.getMessage());
    }
    GatewayRunner.learnFrom(gateway);
    GatewayRunner.drainOnSignal(gateway);
    GatewayRunner.announce(gateway, main.terminal().out());
    GatewayRunner.awaitSignal();
    return 0;
  }

  private Gateway fromFile(Path file) throws PolicyException, PolicyRejectedException, IOException {
    Path state = DefaultStateDir.ofFile(file, main.terminal().env());
    PolicySource source =
        Files.isRegularFile(file)
            ? new FilePolicySource(file, state, Clock.system())
            : new FixedPolicySource(file.toString(), PolicyLoader.read(file), Clock.system());
    return serve(source, main.terminal().env(), state);
  }

  private Gateway fromStore() throws PolicyRejectedException, IOException {
    Map<String, String> env = main.terminal().env();
    PolicyStoreSettings settings = store.settings(env);
    StoredPolicies policies = new StoredPolicies(settings, Clock.system());
    Path state = DefaultStateDir.ofPolicyStore(policies.name(), settings, env);
    return serve(
        new StoredPolicySource(policies, settings.endpoints(), state, Clock.system()), env, state);
  }

  private static Gateway serve(PolicySource source, Map<String, String> env, Path state)
      throws PolicyRejectedException, IOException {
    return PolicyReloader.start(source, env::get, Clock.system(), state).gateway();
  }

  private Gateway fromOptions() throws IOException {
    if (to == null) {
      throw badUsage("Give a policy FILE, a cluster with --etcd, or a backend with --to.");
    }
    String address = listen == null ? "8080" : listen;
    Map<String, String> values = new HashMap<>();
    values.put("TO", checked("--to", to, SettingParser::server));
    values.put("LISTEN", checked("--listen", address, SettingParser::listenAddress));
    if (limit != null) {
      values.put("LIMIT", checked("--limit", limit, SettingParser::rate));
    }
    try {
      String text = limit == null ? QUICK_POLICY : QUICK_POLICY + QUICK_LIMIT;
      PolicySource source = new FixedPolicySource("the options", text, Clock.system());
      return serve(source, values, DefaultStateDir.ofOptions(to, address, main.terminal().env()));
    } catch (PolicyRejectedException e) {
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
