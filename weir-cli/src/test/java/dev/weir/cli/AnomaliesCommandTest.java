package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnomaliesCommandTest {
  private static final String LINE =
      "10.0.0.1 - - [29/Jan/2025:12:%02d:%02d +0000] \"%s HTTP/1.1\" 200 5 \"-\" \"-\" \"%s\"\n";

  /** Behind one proxy, a caller hammers one path in many spellings while others pass by. */
  private static byte[] log() {
    StringBuilder log = new StringBuilder("not a log line\n");
    for (int s = 0; s < 600; s++) {
      String rpc = s % 2 == 0 ? "POST //rpc?try=" + s : "POST /RPC/";
      log.append(LINE.formatted(s / 60, s % 60, rpc, "203.0.113.9"));
      log.append(LINE.formatted(s / 60, s % 60, "GET /page" + s % 7, "198.51.100." + s % 200));
    }
    return log.toString().getBytes(UTF_8);
  }

  @Test
  void aPolicysProxiesAreLookedBehind(@TempDir Path folder) throws IOException {
    Path policy =
        Files.writeString(
            folder.resolve("weir.yaml"),
            "trusted_proxies: [10.0.0.0/8]\nroutes: { some: { path: /page1 } }");

    Run run = Run.weir(log(), Map.of(), "anomalies", "-", "--policy", policy.toString());

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.out())
        .startsWith("1,200 requests from 201 clients\n\n1. 203.0.113.9\n")
        .contains("600 requests in 10 min", "100% are POST /rpc", "skipped 1")
        .doesNotContain("\n2. ");
  }

  @Test
  void jsonIsOneValue() {
    Run run = Run.weir(log(), Map.of(), "anomalies", "-", "--json");

    assertThat(run.out())
        .startsWith("{\"lines\":1201,\"skipped\":1,\"requests\":1200,\"callers\":1,")
        .hasLineCount(1);
  }

  @Test
  void anEmptyLogHasNobodyAndAMissingOneIsAnError() {
    assertThat(Run.weir("anomalies", "-").out()).contains("Nobody stands out.");
    assertThat(Run.weir("anomalies", "nowhere.log"))
        .isEqualTo(new Run(1, "", "nowhere.log: there is no such file\n"));
  }
}
