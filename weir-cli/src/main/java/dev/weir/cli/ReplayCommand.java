package dev.weir.cli;

import dev.weir.replay.Replay;
import dev.weir.replay.ReplayReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "replay",
    description = "Show what a policy would have done to logged traffic.",
    footer = {
      "",
      "Examples:",
      "  weir replay weir.yaml /var/log/nginx/access.log*",
      "  weir replay new.yaml access.log --against old.yaml --html report.html"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReplayCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Mixin
  @SuppressWarnings("UnusedVariable")
  private PluginOption plugins;

  @Parameters(index = "0", paramLabel = "FILE", description = "The policy, in YAML or JSON.")
  private Path file;

  @Parameters(index = "1..*", arity = "1..*", paramLabel = "LOG", description = LogOptions.LOGS)
  private List<String> logs;

  @Mixin private LogOptions logOptions;

  @Option(
      names = "--against",
      paramLabel = "OLD",
      description = "Also show who gains and who loses on going from this policy to FILE.")
  private @Nullable Path against;

  @Option(names = "--html", paramLabel = "OUT", description = "Also write a page with charts.")
  private @Nullable Path html;

  @Option(names = "--json", description = "Print the report as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    Terminal terminal = main.terminal();
    Replay replay = new Replay(load(file), against == null ? null : load(against), html != null);
    HtmlOutputFile page = html == null ? null : new HtmlOutputFile(html, inputs());
    ReplayReport report = logOptions.read(terminal, logs, replay.fieldsWanted(), replay::over);
    terminal.out().print(json ? report.toJson() + "\n" : report.toText());
    terminal.out().flush();
    if (page != null) {
      page.write(report.toHtml());
    }
    LogOptions.requireWhole(report.damage());
    return 0;
  }

  private Replay.NamedPolicy load(Path policy) {
    return new Replay.NamedPolicy(
        policy.toString(), PolicyFiles.load(policy, main.terminal()).policy());
  }

  private List<String> inputs() {
    List<String> inputs = new ArrayList<>(logs);
    inputs.add(file.toString());
    if (against != null) {
      inputs.add(against.toString());
    }
    return inputs;
  }
}
