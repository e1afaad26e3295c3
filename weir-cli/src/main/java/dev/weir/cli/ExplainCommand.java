package dev.weir.cli;

import dev.weir.engine.Engine;
import dev.weir.engine.Prospect;
import dev.weir.explain.Findings;
import dev.weir.explain.TypedRequest;
import dev.weir.gateway.clients.CallerSources;
import dev.weir.json.Outline;
import dev.weir.policy.LoadedPolicy;
import dev.weir.request.Address;
import dev.weir.request.Request;
import dev.weir.time.Clock;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "explain",
    description = "Show the route, limits, keys and breaker that a request meets, and why.",
    footer = {
      "",
      "Examples:",
      "  weir explain weir.yaml POST /login --ip 203.0.113.7",
      "  weir explain weir.yaml GET https://shop.example/cart -H 'X-User: 42'"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ExplainCommand implements Runnable {
  @ParentCommand private Main main;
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
      defaultValue = TypedRequest.USUAL_PEER,
      description = "The address that connects to Weir. The default is ${DEFAULT-VALUE}.")
  private String ip;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  @Override
  public void run() {
    Request request = request();
    LoadedPolicy loaded = PolicyFiles.load(file, main.terminal());
    Consumer<String> warnings = warning -> main.terminal().err().println("weir: " + warning);
    Engine engine = new Engine(Clock.system(), warnings);
    Prospect prospect;
    try (CallerSources sources = new CallerSources(engine.callers(), warnings)) {
      sources.readTable(loaded.policy().clients(), null);
      prospect = engine.apply(loaded.policy()).explain(request);
    }
    Outline findings = new Findings(request, prospect, loaded.policy()).outline();
    main.terminal().out().println(json ? findings.json() : findings.text());
  }

  private Request request() {
    try {
      return TypedRequest.of(method, url, headers, Address.parse(ip));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
  }
}
