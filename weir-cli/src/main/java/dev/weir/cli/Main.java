package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The root command. A subcommand reaches its streams and environment through a {@code
 * ParentCommand} field and {@link #terminal}, and reports bad input by {@link BadInputException}.
 */
@Command(
    name = "weir",
    description = "An API gateway that keeps backends alive.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.VersionProvider.class,
    footer = {
      "",
      "Examples:",
      "  weir demo",
      "  weir run --to http://127.0.0.1:9000 --limit 100/min",
      "  weir help replay"
    })
public final class Main {
  private static final int BAD_INPUT = 1;
  private static final int BAD_USAGE = 2;

  /** In the order that --help lists them. */
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          RunCommand.class,
          CheckCommand.class,
          SchemaCommand.class,
          ExplainCommand.class,
          ReplayCommand.class,
          SuggestCommand.class,
          AnomaliesCommand.class,
          ForecastCommand.class,
          TuneCommand.class,
          WebhookCommand.class,
          PolicyCommand.class,
          CompletionCommand.class,
          CommandLine.HelpCommand.class);

  private final Terminal terminal;

  private Main(Terminal terminal) {
    this.terminal = terminal;
  }

  public static void main(String[] args) {
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    PrintStream err = new PrintStream(System.err, true, UTF_8);
    System.exit(run(new Terminal(System.in, out, err, System.getenv()), args));
  }

  /** Runs one command and gives its exit status: 0 done, 1 bad policy or input, 2 bad usage. */
  static int run(Terminal terminal, String... args) {
    CommandLine commands =
        commandLine(terminal, args)
            .setOut(new PrintWriter(terminal.out(), true, UTF_8))
            .setErr(new PrintWriter(terminal.err(), true, UTF_8))
            .setExpandAtFiles(false)
            .setExecutionStrategy(PluginOption::execute)
            .setParameterExceptionHandler(Main::badUsage)
            .setExecutionExceptionHandler(Main::badInput);
    if (args.length == 0) {
      commands.usage(commands.getErr());
      return BAD_USAGE;
    }
    int status = commands.execute(args);
    commands.getOut().flush();
    commands.getErr().flush();
    return status;
  }

  /**
   * Reading a command's options is the largest cost of a start, so only the one that is named is
   * added, unless it speaks of the others.
   */
  static CommandLine commandLine(Terminal terminal, String... args) {
    String name = args.length == 0 ? "" : args[0];
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(
                type -> type != CompletionCommand.class && type != CommandLine.HelpCommand.class)
            .filter(type -> type.getAnnotation(Command.class).name().equals(name))
            .toList();
    CommandLine root = new CommandLine(new Main(terminal));
    (named.isEmpty() ? COMMANDS : named).forEach(root::addSubcommand);
    return root;
  }

  Terminal terminal() {
    return terminal;
  }

  private static int badUsage(ParameterException problem, String[] args) {
    CommandLine command = problem.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(problem.getMessage());
    UnmatchedArgumentException.printSuggestions(problem, err);
    err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return BAD_USAGE;
  }

  private static int badInput(Exception problem, CommandLine command, ParseResult parsed)
      throws Exception {
    if (!(problem instanceof BadInputException)) {
      throw problem;
    }
    command.getErr().println(problem.getMessage());
    return BAD_INPUT;
  }

  /** Reads the version from the jar's manifest. */
  static final class VersionProvider implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"weir " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }
}
