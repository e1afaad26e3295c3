package dev.weir.cli;

import dev.weir.anomalies.AnomalyReport;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.replay.RequestReplayer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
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
    name = "anomalies",
    description = "Rank the clients that stand out in logs, with reasons.",
    footer = {"", "Example:", "  weir anomalies /var/log/nginx/access.log*"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class AnomaliesCommand implements Callable<Integer> {
  private static final String ANY_REQUEST = "routes: { all: { path: /** } }";

  @ParentCommand private Main main;

  @Mixin
  @SuppressWarnings("UnusedVariable")
  private PluginOption plugins;

  @Spec private CommandSpec spec;
  @Mixin private LogOptions options;

  @Parameters(arity = "1..*", paramLabel = "LOG", description = LogOptions.LOGS)
  private List<String> logs;

  @Option(
      names = "--policy",
      paramLabel = "FILE",
      description = "Find clients' addresses by this policy's trusted_proxies.")
  private @Nullable Path file;

  @Option(names = "--top", paramLabel = "N", description = "Findings to show. Default: 10.")
  private int top = 10;

  @Option(names = "--seed", paramLabel = "N", description = "The seed for clustering. Default: 1.")
  private long seed = 1;

  @Option(names = "--json", description = "Print the report as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    if (top < 1) {
      throw new ParameterException(spec.commandLine(), "--top must be at least 1");
    }
    Terminal terminal = main.terminal();
    Policy policy =
        file == null
            ? PolicyLoader.loadOwn(ANY_REQUEST).policy()
            : PolicyFiles.load(file, terminal).policy();
    LogOptions.requireWhole(
        options.read(
            terminal,
            logs,
            RequestReplayer.fieldsWanted(policy),
            opened -> {
              AnomalyReport found = new AnomalyReport(policy, opened, seed);
              terminal.out().print(json ? found.toJson(top) + "\n" : found.toText(top));
              return opened.damage();
            }));
    return 0;
  }
}
