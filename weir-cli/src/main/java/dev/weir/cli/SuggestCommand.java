package dev.weir.cli;

import dev.weir.loader.SettingParser;
import dev.weir.log.MergedLogs;
import dev.weir.suggest.PolicySuggester;
import dev.weir.suggest.Suggestion;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "suggest",
    description = "Write a policy in shadow mode from logged traffic.",
    footer = {
      "",
      "Example:",
      "  weir suggest access.log --to http://127.0.0.1:9000 > weir.yaml",
      "  weir replay weir.yaml access.log"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SuggestCommand implements Callable<Integer> {
  @ParentCommand private Main main;
  @Spec private CommandSpec spec;

  @Parameters(arity = "1..*", paramLabel = "LOG", description = LogOptions.LOGS)
  private List<String> names;

  @Option(names = "--to", paramLabel = "URL", description = "The backend for every route.")
  private @Nullable String to;

  @Option(names = "--json", description = "Print the policy and its evidence as JSON.")
  private boolean json;

  @Mixin private LogOptions options;

  private record SuggestOutput(String text, List<String> damage) {}

  @Override
  public Integer call() {
    if (to != null) {
      OptionConverters.parse(spec, "--to", to, SettingParser::server);
    }
    Terminal terminal = main.terminal();
    SuggestOutput result = options.read(terminal, names, PolicySuggester.FIELDS, this::suggest);
    terminal.out().print(result.text);
    terminal.out().flush();
    LogOptions.requireWhole(result.damage);
    return 0;
  }

  private SuggestOutput suggest(MergedLogs logs) {
    Suggestion suggestion;
    try {
      suggestion = PolicySuggester.suggest(logs);
    } catch (UncheckedIOException e) {
      throw new BadInputException(
          "%s: cannot keep the requests in a temporary file there (%s). Name another folder with JAVA_OPTS=-Djava.io.tmpdir=FOLDER."
              .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()));
    }
    if (suggestion == null) {
      LogOptions.requireWhole(logs.damage());
      throw new BadInputException("The logs hold no request, so there is nothing to suggest.");
    }
    return new SuggestOutput(
        json ? suggestion.toJson(to) + "\n" : suggestion.toYaml(to), logs.damage());
  }
}
