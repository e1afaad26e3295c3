package dev.weir.cli;

import static java.util.stream.Collectors.joining;

import dev.weir.plugin.policy.PolicyStoreSettings;
import dev.weir.state.StateFiles;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** The default {@code state_dir}, under the XDG state folder. */
final class DefaultStateDir {
  private DefaultStateDir() {}

  /** Links are not followed, since deployments point one path at a new file each time. */
  static Path ofFile(Path policy, Map<String, String> env) {
    Path file = policy.toAbsolutePath().normalize();
    return root(env)
        .resolve(StateFiles.fileName(String.valueOf(file.getFileName()), file.toString()));
  }

  /** The limit is left out, so that a changed count keeps what was used. */
  static Path ofOptions(String to, String listen, Map<String, String> env) {
    return root(env).resolve(StateFiles.fileName("run", to + "\n" + listen));
  }

  /** The members count, in any order, so that no gateway starts with another cluster's policy. */
  static Path ofPolicyStore(String name, PolicyStoreSettings store, Map<String, String> env) {
    String members = store.endpoints().stream().map(URI::toString).sorted().collect(joining(","));
    return root(env).resolve(StateFiles.fileName(name, members + "\n" + store.prefix()));
  }

  /** The specification has a relative path ignored. A user with no home gets the root. */
  private static Path root(Map<String, String> env) {
    Path state = Path.of(env.getOrDefault("XDG_STATE_HOME", ""));
    if (!state.isAbsolute()) {
      String home = env.getOrDefault("HOME", System.getProperty("user.home"));
      state = Path.of("/").resolve(home).resolve(".local/state");
    }
    return state.resolve("weir");
  }
}
