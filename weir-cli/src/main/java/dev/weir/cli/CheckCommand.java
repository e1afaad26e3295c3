package dev.weir.cli;

import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyProblem;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

@Command(
    name = "check",
    description = "Check a policy, and list every error at its line.",
    footer = {"", "Example:", "  weir check weir.yaml"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CheckCommand implements Callable<Integer> {
  @ParentCommand private Main main;

  @Mixin
  @SuppressWarnings("UnusedVariable")
  private PluginOption plugins;

  @Parameters(paramLabel = "FILE", description = "The policy, in YAML or JSON.")
  private Path file;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Override
  public Integer call() {
    Terminal terminal = main.terminal();
    if (!json) {
      LoadedPolicy loaded = PolicyFiles.load(file, terminal);
      List<PolicyProblem> more = PolicyFiles.checkNamedFiles(loaded);
      more.forEach(warning -> terminal.err().println(warning.asWarning()));
      terminal.out().println(summary(loaded.policy(), loaded.warnings().size() + more.size()));
      return 0;
    }
    try {
      LoadedPolicy loaded = PolicyLoader.load(file, terminal.env()::get);
      PolicyFiles.ReferencedFileProblems files = PolicyFiles.readNamedFiles(loaded);
      List<PolicyProblem> warnings =
          Stream.concat(loaded.warnings().stream(), files.warnings().stream()).toList();
      terminal.out().println(report(files.errors(), warnings));
      return files.errors().isEmpty() ? 0 : 1;
    } catch (PolicyException e) {
      terminal.out().println(report(e.problems(), List.of()));
      return 1;
    }
  }

  private String summary(Policy policy, int warnings) {
    long breakers = policy.routes().stream().filter(route -> route.breaker() != null).count();
    return "%s is valid: %s, %s, %s, %s%s"
        .formatted(
            file,
            count(policy.routes().size(), "route"),
            count(policy.allLimits().size(), "limit"),
            count(breakers, "breaker"),
            count(policy.upstreams().size(), "upstream"),
            warnings == 0 ? "" : "; " + count(warnings, "warning"));
  }

  private static String count(long many, String noun) {
    return many + " " + noun + (many == 1 ? "" : "s");
  }

  private static String report(List<PolicyProblem> errors, List<PolicyProblem> warnings) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      out.writeStartObject();
      out.writeBooleanProperty("valid", errors.isEmpty());
      write("errors", errors, out);
      write("warnings", warnings, out);
      out.writeEndObject();
    }
    return text.toString();
  }

  private static void write(String name, List<PolicyProblem> problems, JsonGenerator out) {
    out.writeArrayPropertyStart(name);
    for (PolicyProblem problem : problems) {
      out.writeStartObject();
      out.writeStringProperty("file", problem.file());
      out.writeNumberProperty("line", problem.line());
      out.writeNumberProperty("column", problem.column());
      out.writeStringProperty("cause", problem.cause());
      out.writeEndObject();
    }
    out.writeEndArray();
  }
}
