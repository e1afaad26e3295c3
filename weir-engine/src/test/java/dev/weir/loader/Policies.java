package dev.weir.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyProblem;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** Loads policies for this package's tests. */
final class Policies {
  private Policies() {}

  static LoadedPolicy loaded(String text, Map<String, String> env) {
    try {
      return PolicyLoader.load(text, "weir.yaml", env::get);
    } catch (PolicyException e) {
      throw new AssertionError(e.getMessage(), e);
    }
  }

  static Policy policy(String text) {
    return loaded(text, Map.of()).policy();
  }

  static Limit limit(String keys) {
    return policy("limits: { a: { " + keys + " } }").limits().get(0);
  }

  static List<String> errors(String text) {
    return errors(text, Map.of());
  }

  /** Each as {@code LINE:COLUMN: cause}. */
  static List<String> errors(String text, Map<String, String> env) {
    PolicyException failure =
        catchThrowableOfType(
            PolicyException.class, () -> PolicyLoader.load(text, "weir.yaml", env::get));
    return failure == null ? List.of() : lines(failure.problems());
  }

  static List<String> warnings(String text) {
    return lines(loaded(text, Map.of()).warnings());
  }

  /** Everything that was understood, without the hash of how it was written. */
  static String meaning(Policy policy) {
    return policy.toString().replace(policy.hash(), "");
  }

  static String resource(String name) {
    try (InputStream in = Policies.class.getResourceAsStream("/policies/" + name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> lines(List<PolicyProblem> problems) {
    return problems.stream().map(problem -> problem.toString().replace("weir.yaml:", "")).toList();
  }
}
