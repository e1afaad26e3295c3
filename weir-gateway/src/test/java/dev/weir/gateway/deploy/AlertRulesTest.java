package dev.weir.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.gateway.metrics.RequestOutcome;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AlertRulesTest {
  private static final String RULES = "prometheus/alerts.yml";
  private static final String CASES = "prometheus/alerts.test.yml";

  @Test
  void promtoolAcceptsTheConfigurationAndPassesTheRulesTests() {
    assertThat(Deploy.run("promtool", "check", "config", Deploy.path("prometheus/prometheus.yml")))
        .contains("1 rule files found");
    assertThat(Deploy.run("promtool", "test", "rules", Deploy.path(CASES))).contains("SUCCESS");
  }

  @Test
  void eachAlertIsTestedFiringAndQuietAndIsDocumented() {
    List<JsonNode> checks = Deploy.documents(CASES).get(0).findParents("exp_alerts");

    assertThat(Deploy.find(RULES, "- alert: (\\w+)"))
        .containsAll(Deploy.find("prometheus/alertmanager.yml", "(Weir\\w+)"))
        .containsExactlyElementsOf(
            Deploy.find("../docs/reference/metrics.md", "(?m)^\\| `(Weir\\w+)`.* min "))
        .allSatisfy(
            alert ->
                assertThat(checks)
                    .filteredOn(check -> check.get("alertname").asString().equals(alert))
                    .extracting(check -> check.get("exp_alerts").isEmpty())
                    .contains(true, false));
  }

  @Test
  void theOutcomesThatRulesAndPanelsNameExist() {
    List<String> outcomes =
        Arrays.stream(RequestOutcome.values()).map(PrometheusSamples::label).toList();

    for (String file : List.of(RULES, "grafana/weir.json")) {
      assertThat(Deploy.find(file, "outcome=~?\\\\?\"([\\w|]+)"))
          .isNotEmpty()
          .allSatisfy(named -> assertThat(named.split("\\|")).isSubsetOf(outcomes));
    }
  }
}
