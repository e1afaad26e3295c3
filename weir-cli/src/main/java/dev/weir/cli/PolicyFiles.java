package dev.weir.cli;

import dev.weir.gateway.tls.CertificateCheck;
import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.Problem;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** How every command loads a policy file and prints its problems. */
final class PolicyFiles {
  private PolicyFiles() {}

  /**
   * Loads a file, and prints its warnings on standard error.
   *
   * @throws BadInputException with one line for each error
   */
  static LoadedPolicy load(Path file, Terminal terminal) {
    try {
      LoadedPolicy loaded = PolicyLoader.load(file, terminal.env()::get);
      for (Problem warning : loaded.warnings()) {
        terminal.err().println(warning.asWarning());
      }
      return loaded;
    } catch (PolicyException e) {
      throw new BadInputException(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Reads the certificate files that a policy names, which only serving needs.
   *
   * @return the warnings about them
   * @throws BadInputException with one line for each error
   */
  static List<Problem> checkCertificates(LoadedPolicy loaded) {
    CertificateCheck check = CertificateCheck.of(loaded, Instant.now());
    if (!check.errors().isEmpty()) {
      throw new BadInputException(
          check.errors().stream().map(Problem::toString).collect(Collectors.joining("\n")));
    }
    return check.warnings();
  }
}
