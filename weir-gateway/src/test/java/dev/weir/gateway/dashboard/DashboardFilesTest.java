package dev.weir.gateway.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class DashboardFilesTest extends GatewayFixture {
  @Test
  void thePageRunsOnlyItsOwnScriptsAndCannotBeFramed() throws IOException {
    start(PLAIN);
    Message page = admin("/");
    assertThat(page.header("Content-Type")).startsWith("text/html");
    assertThat(page.header("X-Frame-Options")).isEqualTo("DENY");
    assertThat(page.header("Content-Security-Policy"))
        .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
        .contains("require-trusted-types-for 'script'")
        .doesNotContain("unsafe");
    assertThat(admin("/dashboard/uplot.js").body()).contains("uPlot");
  }

  @Test
  void nothingElseInTheJarCanBeRead() throws IOException {
    start(PLAIN);
    for (String name :
        List.of(
            "",
            "kit",
            "gone.js",
            "Dashboard.class",
            "..%2fGateway.class",
            "%2fMETA-INF/resources/webjars/uplot/1.6.30/dist/uPlot.esm.js")) {
      assertThat(admin("/dashboard/" + name).status()).as(name).isIn(400, 404);
    }
  }
}
