package dev.weir.cli;

import dev.weir.gateway.tls.CertificateCheck;
import dev.weir.live.HistoryFileCheck;
import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.PolicyProblem;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How every command loads a policy file and prints its problems. */
final class PolicyFiles {
  /** What is wrong with the files that a policy names. */
  record ReferencedFileProblems(List<PolicyProblem> errors, List<PolicyProblem> warnings) {}

  private PolicyFiles() {}

  /**
   * Loads a file, and prints its warnings on standard error.
   *
   * @throws BadInputException with one line for each error
   */
  static LoadedPolicy load(Path file, Terminal terminal) {
    try {
      LoadedPolicy loaded = PolicyLoader.load(file, terminal.env()::get);
      for (PolicyProblem warning : loaded.warnings()) {
        terminal.err().println(warning.asWarning());
      }
      return loaded;
    } catch (PolicyException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Reads the certificates and histories that a policy names.
   *
   * @return the warnings about them
   * @throws BadInputException with one line for each error
   */
  static List<PolicyProblem> checkNamedFiles(LoadedPolicy loaded) {
    ReferencedFileProblems check = readNamedFiles(loaded);
    if (!check.errors().isEmpty()) {
      throw new BadInputException(
          check.errors().stream().map(PolicyProblem::toString).collect(Collectors.joining("\n")));
    }
    return check.warnings();
  }

  static ReferencedFileProblems readNamedFiles(LoadedPolicy loaded) {
    CertificateCheck certificates = CertificateCheck.of(loaded, Instant.now());
    HistoryFileCheck histories = HistoryFileCheck.check(loaded, Instant.now());
    return new ReferencedFileProblems(
        Stream.concat(certificates.errors().stream(), histories.errors().stream()).toList(),
        Stream.concat(certificates.warnings().stream(), histories.warnings().stream()).toList());
  }
}
