package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Checking a policy away from the gateways that have its variables and files. */
class RemotePoliciesTest {
  private static final String ROUTES = "routes: { a: { to: '${URL}' } }\n";

  @Test
  void anyValueOfAnyDocumentedPolicyMayBeAVariable() throws IOException {
    List<String> faults = new ArrayList<>();
    int tried = 0;
    for (Named<String> named : DocumentedPoliciesTest.policies()) {
      String policy = named.getPayload();
      Node root = new Compose(LoadSettings.builder().build()).composeString(policy).orElseThrow();
      for (Node value : values(root).filter(node -> node.getAnchor().isEmpty()).toList()) {
        int start = policy.offsetByCodePoints(0, value.getStartMark().orElseThrow().getIndex());
        int end = policy.offsetByCodePoints(0, value.getEndMark().orElseThrow().getIndex());
        String written = policy.substring(start, end);
        String reference = written.endsWith("\n") ? "'${X}'\n" : "'${X}'";
        tried++;
        try {
          PolicyLoader.checkRemote(
                  policy.substring(0, start) + reference + policy.substring(end), named.getName())
              .forEach(warning -> faults.add(written + " -> " + warning.asWarning()));
        } catch (PolicyException e) {
          faults.add(written + " -> " + e.getMessage());
        }
      }
    }
    assertThat(tried).isGreaterThan(200);
    assertThat(faults).isEmpty();
  }

  @Test
  void mistakesBesideAVariableAndInItsSpellingAreErrors() {
    assertThatThrownBy(() -> PolicyLoader.checkRemote(ROUTES + "threds: 1\nlisten: ${A", "p"))
        .hasMessageContaining("p:2:1: ")
        .hasMessageContaining("p:3:9: '${' does not start a reference");
  }

  @Test
  void aBadDefaultIsAWarning() throws PolicyException {
    assertThat(PolicyLoader.checkRemote(ROUTES + "threads: ${THREADS:-many}", "p"))
        .singleElement()
        .asString()
        .startsWith("p:2:10: threads: ");
  }

  private static Stream<Node> values(Node node) {
    if (node instanceof MappingNode mapping) {
      return mapping.getValue().stream().flatMap(entry -> values(entry.getValueNode()));
    }
    return node instanceof SequenceNode list
        ? list.getValue().stream().flatMap(RemotePoliciesTest::values)
        : Stream.of(node);
  }
}
