package dev.weir.cli;

import dev.weir.access.AccessFileRegistry;
import dev.weir.gateway.tls.CertificateCheck;
import dev.weir.live.UsageHistoryFileCheck;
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
      failOn(accessFileErrors(loaded));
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
    failOn(check.errors());
    return check.warnings();
  }

  private static List<PolicyProblem> accessFileErrors(LoadedPolicy loaded) {
    return AccessFileRegistry.check(loaded.policy()).stream()
        .map(e -> loaded.about(e.file(), e.fault()))
        .toList();
  }

  private static void failOn(List<PolicyProblem> errors) {
    if (!errors.isEmpty()) {
      throw new BadInputException(
          errors.stream().map(PolicyProblem::toString).collect(Collectors.joining("\n")));
    }
  }

  static ReferencedFileProblems readNamedFiles(LoadedPolicy loaded) {
    CertificateCheck certificates = CertificateCheck.of(loaded, Instant.now());
    UsageHistoryFileCheck histories = UsageHistoryFileCheck.check(loaded, Instant.now());
    return new ReferencedFileProblems(
        Stream.of(certificates.errors(), histories.errors(), accessFileErrors(loaded))
            .flatMap(List::stream)
            .toList(),
        Stream.concat(certificates.warnings().stream(), histories.warnings().stream()).toList());
  }
}
