package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogSource;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyProblem;
import dev.weir.replay.Replay;
import dev.weir.replay.ReplayReport;
import java.util.List;
import java.util.Map;

/** The policy: loading it, compiling it and deciding by it. */
final class PolicyProperties {
  private static final String SECRET = "k3y-0f-the-env1ronment";
  private static final Map<String, String> ENV = Map.of("S", SECRET, "N", "5");
  private static final String LOG =
      """
      192.0.2.1 - - [01/Jan/2025:00:00:01 +0000] "GET /a HTTP/1.1" 200 5
      192.0.2.1 - - [01/Jan/2025:00:00:01 +0000] "POST /a/b?k=1 HTTP/1.1" 500 5
      192.0.2.2 - - [01/Jan/2025:00:00:09 +0000] "GET /a HTTP/1.1" 401 5
      """;

  private PolicyProperties() {}

  static void check(String input) throws Exception {
    // With these a policy would open a file or a URL of the fuzzer's making.
    if (input.contains("public_key") || input.contains("jwks")) {
      return;
    }
    LoadedPolicy loaded;
    try {
      loaded = load(input);
    } catch (PolicyException e) {
      require(!e.problems().isEmpty(), "a refusal has a cause", e);
      checkProblems(e.problems(), input);
      return;
    }
    checkProblems(loaded.warnings(), input);
    Policy policy = loaded.policy();
    if (input.chars().allMatch(c -> c != '\r' && c != 0 && c < 0x80)) {
      Policy resaved = load("\357\273\277" + input.replace("\n", "\r\n")).policy();
      requireSame(meaning(resaved), meaning(policy), "saving it on Windows changes nothing");
    }
    ReplayReport report =
        Replay.run(policy, List.of(new LogSource("a.log", Inputs.stream(LOG))), "h");
    LogProperties.requireVerdicts(report);
  }

  private static LoadedPolicy load(String input) throws PolicyException {
    return PolicyLoader.load(Inputs.bytes(input), "weir.yaml", ENV::get);
  }

  private static void checkProblems(List<PolicyProblem> problems, String input) {
    long lines = 1 + input.chars().filter(c -> c == '\n' || c == '\r').count();
    for (PolicyProblem problem : problems) {
      String cause = problem.cause();
      require(
          problem.line() >= 1 && problem.line() <= lines && problem.column() >= 1,
          "a problem has a place in the file",
          problem);
      require(!cause.isBlank() && cause.lines().count() == 1, "a cause is one line", problem);
      for (String stray : List.of(SECRET, "Exception", "java.", "dev.weir", "null")) {
        require(input.contains(stray) || !cause.contains(stray), "it shows no " + stray, problem);
      }
    }
  }

  private static String meaning(Policy policy) {
    return policy.toString().replace(policy.hash(), "").replaceAll("@[0-9a-f]+", "");
  }
}
