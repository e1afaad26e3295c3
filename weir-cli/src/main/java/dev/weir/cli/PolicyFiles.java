package dev.weir.cli;

import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.Problem;
import java.nio.file.Path;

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
}
