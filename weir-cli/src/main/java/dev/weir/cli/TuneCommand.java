package dev.weir.cli;

import dev.weir.limit.Rate;
import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.value.RateTypes;
import dev.weir.replay.RequestReplayer;
import dev.weir.tune.PolicyTuner;
import dev.weir.tune.TuneException;
import dev.weir.tune.TuningCostWeights;
import dev.weir.tune.TuningResult;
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
    name = "tune",
    description = "Improve a policy's rates and bursts on logged traffic.",
    sortOptions = false,
    footer = {"", "Example:", "  weir tune weir.yaml access.log --capacity 200/s --out tuned.yaml"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TuneCommand implements Callable<Integer> {
  private static final int MOST_WEIGHT = 1_000_000;

  @ParentCommand private Main main;

  @Mixin
  @SuppressWarnings("UnusedVariable")
  private PluginOption plugins;

  @Spec private CommandSpec spec;

  @Parameters(index = "0", paramLabel = "FILE", description = "The policy, in YAML or JSON.")
  private Path file;

  @Parameters(index = "1..*", arity = "1..*", paramLabel = "LOG", description = LogOptions.LOGS)
  private List<String> logs;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Write the proposed policy here. It cannot be one of the inputs.")
  private @Nullable Path out;

  @Option(
      names = "--capacity",
      paramLabel = "RATE",
      description =
          "What the backend can take, such as 200/s. Default: the most that the log shows it serving.")
  private @Nullable String capacity;

  @Option(
      names = "--refusal-weight",
      paramLabel = "N",
      defaultValue = "5",
      description = "The cost of refusing an ordinary client's request. Default: ${DEFAULT-VALUE}.")
  private double refusalWeight;

  @Option(
      names = "--abuse-weight",
      paramLabel = "N",
      defaultValue = "1",
      description = "The cost of admitting a suspect's request. Default: ${DEFAULT-VALUE}.")
  private double abuseWeight;

  @Option(
      names = "--overload-weight",
      paramLabel = "N",
      defaultValue = "10",
      description = "The cost of admitting a request beyond capacity. Default: ${DEFAULT-VALUE}.")
  private double overloadWeight;

  @Option(
      names = "--budget",
      paramLabel = "REQUESTS",
      description =
          "How many requests each method may simulate. Default: 300 passes, up to 6000000.")
  private @Nullable Long budget;

  @Option(
      names = "--seed",
      paramLabel = "N",
      defaultValue = "1",
      description = "The same seed gives the same result. Default: ${DEFAULT-VALUE}.")
  private long seed;

  @Mixin private LogOptions logOptions;

  @Option(names = "--json", description = "Print the report as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    Terminal terminal = main.terminal();
    PolicyTuner.TuningOptions options = options();
    LoadedPolicy loaded = PolicyFiles.load(file, terminal);
    ProposedPolicyFile proposal = out == null ? null : new ProposedPolicyFile(out, file, logs);
    TuningResult tuning;
    try {
      tuning =
          logOptions.read(
              terminal,
              logs,
              RequestReplayer.fieldsWanted(loaded.policy()),
              opened -> PolicyTuner.tune(loaded, opened, options));
    } catch (TuneException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
    terminal.out().print(json ? tuning.toJson() + "\n" : tuning.toText());
    terminal.out().flush();
    LogOptions.requireWhole(tuning.damage());
    if (proposal != null) {
      proposal.write(tuning.proposal());
      terminal.err().println("Wrote " + out + (tuning.changesAnything() ? "." : ", unchanged."));
      proposal.warnIfFilesAreLost(terminal);
    } else if (tuning.changesAnything() && !json) {
      terminal.err().println("Add --out FILE to write the proposal.");
    }
    return 0;
  }

  private PolicyTuner.TuningOptions options() {
    if (budget != null && budget < 1) {
      throw new ParameterException(spec.commandLine(), "--budget must be at least 1");
    }
    TuningCostWeights weights =
        new TuningCostWeights(
            weight("--refusal-weight", refusalWeight),
            weight("--abuse-weight", abuseWeight),
            weight("--overload-weight", overloadWeight));
    if (refusalWeight == 0) {
      throw new ParameterException(
          spec.commandLine(), "--refusal-weight must be above 0, or refusing everyone would win");
    }
    return new PolicyTuner.TuningOptions(
        weights, capacity == null ? null : rate(capacity), budget, seed);
  }

  private double weight(String option, double value) {
    if (!(value >= 0 && value <= MOST_WEIGHT)) {
      throw new ParameterException(
          spec.commandLine(), option + " must be a number from 0 to " + MOST_WEIGHT);
    }
    return value;
  }

  private Rate rate(String text) {
    Rate rate = OptionConverters.parse(spec, "--capacity", text, RateTypes.RATE::parse).rate();
    if (rate.count() == 0) {
      throw new ParameterException(spec.commandLine(), "--capacity must be above 0");
    }
    return rate;
  }
}
