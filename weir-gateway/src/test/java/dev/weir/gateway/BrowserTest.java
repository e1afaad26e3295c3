package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.response;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Chromium;
import dev.weir.gateway.kit.GatewayFixture;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A real Chromium reads Weir's own answers from a page on another origin. */
class BrowserTest extends GatewayFixture {
  private static final String PAGE =
      """
      <body><script>
      const seen = [];
      for (const path of ["/a", "/a", "/off", "/closed"]) {
        const call = new XMLHttpRequest();
        call.open("PUT", "http://127.0.0.1:%d" + path, false);
        call.setRequestHeader("X-Key", "k");
        try {
          call.send();
          seen.push(call.status + " " + call.getResponseHeader("Retry-After"));
        } catch (blocked) {
          seen.push("blocked");
        }
      }
      document.body.textContent = "seen: " + seen.join(", ");
      </script>
      """;

  @Test
  void aScriptReadsRefusalsOnlyWhereTheRouteSaysSo() throws Exception {
    Path profile = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "chromium");
    Backend site = closing(new Backend());
    backend.answering(200, "ok");
    start(
        """
        groups: { open: { cors: { origins: ["%s"] } } }
        routes:
          a: { path: /a, group: open, to: BACKEND, limits: { all: { per: ip, rate: 1/min } } }
          off: { path: /off, group: open, to: BACKEND, enabled: false }
          closed: { path: /closed, to: BACKEND, enabled: false }
        """
            .formatted(site.url()));
    site.answering(request -> response(200, PAGE.formatted(port()), "Content-Type: text/html"));

    List<String> command = new ArrayList<>(List.of("chromium"));
    command.addAll(Chromium.flags());
    command.addAll(List.of("--user-data-dir=" + profile, "--dump-dom", site.url()));
    Process browser =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    closing(browser::destroyForcibly);
    String page = new String(browser.getInputStream().readAllBytes(), UTF_8);
    browser.waitFor();
    assertThat(page).contains("seen: 200 null, 429 60, 503 60, blocked");
  }
}
