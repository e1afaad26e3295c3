package dev.weir.cli;

import dev.weir.engine.Engine;
import dev.weir.engine.admission.AdmissionPreview;
import dev.weir.explain.CommandLineRequest;
import dev.weir.explain.ExplainReport;
import dev.weir.gateway.clients.IdentityLoader;
import dev.weir.json.StructuredOutput;
import dev.weir.loader.LoadedPolicy;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import dev.weir.time.Clock;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "explain",
    description = "Show the route, limits, keys and breaker that apply to a request, and why.",
    footer = {
      "",
      "Examples:",
      "  weir explain weir.yaml POST /login --ip 203.0.113.7",
      "  weir explain weir.yaml GET https://shop.example/cart -H 'X-User: 42'"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExplainCommand implements Runnable {
  @ParentCommand private Main main;

  @Mixin
  @SuppressWarnings("UnusedVariable")
  private PluginOption plugins;

  @Spec private CommandSpec spec;

  @Parameters(index = "0", paramLabel = "FILE", description = "The policy, in YAML or JSON.")
  private Path file;

  @Parameters(index = "1", paramLabel = "METHOD", description = "Such as GET.")
  private String method;

  @Parameters(
      index = "2",
      paramLabel = "URL",
      description = "A URL or a path. It is not requested.")
  private String url;

  @Option(
      names = {"-H", "--header"},
      paramLabel = "'Name: value'",
      description = "A header of the request. May be repeated.")
  private List<String> headers = List.of();

  @Option(
      names = "--ip",
      paramLabel = "ADDR",
      defaultValue = CommandLineRequest.USUAL_PEER,
      description = "The address that connects to Weir. The default is ${DEFAULT-VALUE}.")
  private String ip;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Override
  public void run() {
    RequestView request = request();
    LoadedPolicy loaded = PolicyFiles.load(file, main.terminal());
    Consumer<String> warnings = warning -> main.terminal().err().println("weir: " + warning);
    Engine engine = new Engine(Clock.system(), warnings);
    AdmissionPreview prospect;
    try (IdentityLoader sources = new IdentityLoader(engine.identities(), warnings)) {
      sources.readTable(loaded.policy().clients(), null);
      prospect = engine.apply(loaded.policy()).admission().explain(request);
    }
    StructuredOutput findings = new ExplainReport(request, prospect, loaded.policy()).outline();
    main.terminal().out().println(json ? findings.json() : findings.text());
  }

  private RequestView request() {
    try {
      return CommandLineRequest.of(method, url, headers, IpAddress.parse(ip));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
  }
}
