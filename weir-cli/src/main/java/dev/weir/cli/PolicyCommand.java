package dev.weir.cli;

import static java.util.stream.Collectors.joining;

import dev.weir.gateway.source.PolicyRejectedException;
import dev.weir.gateway.source.PolicyVersion;
import dev.weir.gateway.source.StoredPolicies;
import dev.weir.gateway.source.StoredPolicies.PointerMove;
import dev.weir.json.StructuredOutput;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.PolicyProblem;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "policy",
    description = "Manage a fleet's policy in etcd.",
    subcommands = {
      PolicyCommand.PushCommand.class,
      PolicyCommand.HistoryCommand.class,
      PolicyCommand.RollbackCommand.class
    },
    footer = {
      "",
      "Examples:",
      "  weir policy push weir.yaml --etcd http://10.0.0.7:2379",
      "  weir policy rollback 3 --etcd http://10.0.0.7:2379"
    })
@SuppressWarnings("NullAway.Init")
final class PolicyCommand {
  @ParentCommand private Main main;

  /** What the three commands share. */
  abstract static class EtcdSubcommand implements Callable<Integer> {
    @ParentCommand private PolicyCommand parent;
    @Mixin private PolicyStoreOptions store;

    @Option(names = "--json", description = "Print the result as JSON.")
    private boolean json;

    abstract void run(StoredPolicies policies) throws IOException, PolicyRejectedException;

    @Override
    public Integer call() {
      try (var policies = new StoredPolicies(store.settings(terminal().env()), Clock.system())) {
        run(policies);
        return 0;
      } catch (IOException | PolicyRejectedException e) {
        throw failure("weir: " + e.getMessage());
      }
    }

    Terminal terminal() {
      return parent.main.terminal();
    }

    void print(Object value, String words) {
      terminal().out().println(json ? StructuredOutput.json(value) : words);
    }

    void print(PointerMove move) {
      PolicyVersion to = move.to();
      PolicyVersion from = move.from();
      String words =
          "Version %d (%s) is %s current"
              .formatted(to.number(), shortHash(to), move.changed() ? "now" : "already");
      print(
          to.listed(to.number())
              .with("previous", from == null ? null : from.number())
              .with("changed", move.changed()),
          from == null || !move.changed() ? words : words + ", instead of " + from.number());
    }

    BadInputException failure(String message) {
      if (json) {
        terminal().out().println(new StructuredOutput().with("error", message).json());
      }
      return new BadInputException(message);
    }
  }

  @Command(
      name = "push",
      description = "Check a policy, and make it the fleet's next version.",
      footer = {
        "",
        "Example:",
        "  weir policy push weir.yaml --if-version 3 --etcd http://10.0.0.7:2379"
      })
  static final class PushCommand extends EtcdSubcommand {
    @Parameters(paramLabel = "FILE", description = "The policy, in YAML or JSON.")
    private Path file;

    @Option(
        names = "--if-version",
        paramLabel = "N",
        description = "Fail unless this version is current; 0 for none.")
    private @Nullable Long base;

    @Override
    void run(StoredPolicies policies) throws IOException, PolicyRejectedException {
      try {
        String text = PolicyLoader.read(file);
        // The gateways have variables and files that this machine may lack.
        for (PolicyProblem warning : PolicyLoader.checkPushed(text, file.toString())) {
          terminal().err().println(warning.asWarning());
        }
        print(policies.push(text, base));
      } catch (PolicyException e) {
        throw failure(String.valueOf(e.getMessage()));
      }
    }
  }

  @Command(
      name = "history",
      description = "List the versions, newest first.",
      footer = {"", "Example:", "  weir policy history --etcd http://10.0.0.7:2379"})
  static final class HistoryCommand extends EtcdSubcommand {
    @Override
    void run(StoredPolicies policies) throws IOException {
      long current = policies.current();
      List<PolicyVersion> versions = policies.versions();
      String rows = versions.stream().map(version -> row(version, current)).collect(joining("\n"));
      print(
          versions.stream().map(version -> version.listed(current)).toList(),
          versions.isEmpty()
              ? "No policy has been pushed under this prefix."
              : "VERSION  PUSHED                SHA-256\n" + rows);
    }

    private static String row(PolicyVersion version, long current) {
      return "%-7d  %s  %s".formatted(version.number(), version.time(), shortHash(version))
          + (version.number() == current ? "  current" : "");
    }
  }

  @Command(
      name = "rollback",
      description = "Make an earlier version current again.",
      footer = {"", "Example:", "  weir policy rollback 3 --etcd http://10.0.0.7:2379"})
  static final class RollbackCommand extends EtcdSubcommand {
    @Parameters(paramLabel = "VERSION", description = "A number from 'weir policy history'.")
    private long version;

    @Override
    void run(StoredPolicies policies) throws IOException {
      PointerMove move = policies.rollBack(version);
      if (move == null) {
        throw failure("weir: there is no version " + version + "; see 'weir policy history'");
      }
      print(move);
    }
  }

  private static String shortHash(PolicyVersion version) {
    return version.hash().substring(0, 12);
  }
}
