package dev.weir.cli;

import dev.weir.log.LogException;
import dev.weir.policy.Policy;
import dev.weir.replay.Replay;
import dev.weir.replay.Report;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "replay", description = "Show what a policy would have done to logged traffic.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReplayCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Parameters(index = "0", paramLabel = "FILE", description = "The policy, in YAML or JSON.")
  private Path file;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "LOG",
      description =
          "Common or combined access logs, gzipped or not, in any order; - for standard input.")
  private List<String> logs;

  @Option(names = "--host", paramLabel = "NAME", description = "The host of lines that name none.")
  private @Nullable String host;

  @Option(names = "--json", description = "Print the report as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    Terminal terminal = main.terminal();
    Policy policy = PolicyFiles.load(file, terminal).policy();
    Report report;
    try (LogInputs inputs = new LogInputs(terminal)) {
      report = Replay.run(policy, inputs.open(logs), host);
    } catch (LogException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
    terminal.out().print(json ? report.toJson() + "\n" : report.toText());
    terminal.out().flush();
    if (!report.damage().isEmpty()) {
      throw new BadInputException(
          String.join("\n", report.damage()) + "\nThe report covers only what could be read.");
    }
    return 0;
  }
}
