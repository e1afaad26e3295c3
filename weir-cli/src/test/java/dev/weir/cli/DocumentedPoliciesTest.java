package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every policy that a reader might copy: fenced YAML in the manual, and the examples. */
class DocumentedPoliciesTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern FENCED = Pattern.compile("(?ms)^ *```ya?ml\\b[^\\n]*\\n(.*?)^ *```");

  @ParameterizedTest(name = "{0}")
  @MethodSource("policies")
  void loadsWithoutAWarning(String policy) throws PolicyException {
    assertThat(PolicyLoader.load(policy, "policy", name -> valueOf(name, policy)).warnings())
        .isEmpty();
  }

  @Test
  void thePluginGuideShowsOnlyCodeThatTheExampleRuns() throws IOException {
    StringBuilder example = new StringBuilder();
    for (Path file : files("examples/plugin/(?!target/).*\\.(java|yaml|xml)")) {
      example.append(Files.readString(ROOT.resolve(file)));
    }
    List<String> shown =
        Pattern.compile("(?ms)^```(?:java|yaml|xml)\\n(.*?)^```")
            .matcher(Files.readString(ROOT.resolve("docs/guides/plugins.md")))
            .results()
            .map(block -> block.group(1))
            .toList();

    assertThat(shown)
        .hasSizeGreaterThan(4)
        .allSatisfy(code -> assertThat(example).containsIgnoringWhitespaces(code));
  }

  static List<Named<String>> policies() throws IOException {
    List<Named<String>> policies = new ArrayList<>();
    for (Path page : files("README\\.md|(docs|examples)/.*\\.md")) {
      String text = Files.readString(ROOT.resolve(page));
      for (Matcher block = FENCED.matcher(text); block.find(); ) {
        long line = text.substring(0, block.start(1)).lines().count();
        policies.add(Named.of(page + ":" + line, block.group(1)));
      }
    }
    for (Path example : files("examples/(?!.*/target/).*\\.(ya?ml|json)")) {
      policies.add(Named.of(example.toString(), Files.readString(ROOT.resolve(example))));
    }
    // These need their plugins, and are run by the tests of examples/plugin.
    policies.removeIf(
        policy -> policy.getName().matches("examples/plugin/.*|docs/guides/plugins.md.*"));
    return policies;
  }

  private static List<Path> files(String pattern) throws IOException {
    List<Path> found = new ArrayList<>();
    for (String start : List.of("README.md", "docs", "examples")) {
      if (Files.exists(ROOT.resolve(start))) {
        try (Stream<Path> all = Files.walk(ROOT.resolve(start))) {
          all.map(ROOT::relativize)
              .filter(path -> path.toString().matches(pattern))
              .sorted()
              .forEach(found::add);
        }
      }
    }
    return found;
  }

  /** A variable with a default is left unset, and any other gets what its name suggests. */
  private static String valueOf(String name, String policy) {
    if (!policy.contains("${" + name + "}")) {
      return null;
    }
    if (name.matches(".*(URL|BACKEND|UPSTREAM)")) {
      return "http://127.0.0.1:9000";
    }
    return name.endsWith("PORT") ? "8080" : "test-value-of-" + name;
  }
}
