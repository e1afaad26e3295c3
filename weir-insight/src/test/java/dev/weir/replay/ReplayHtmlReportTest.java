package dev.weir.replay;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReplayHtmlReportTest {
  private static final String OPEN = "routes: { site: { path: /** } }";
  private static final String GUARDED =
      """
      routes:
        login: { path: /login, limits: { per-ip: { per: ip, rate: 1/min } } }
        site: { path: /**, breaker: { open_when: [{ consecutive_failures: 1 }] } }
      """;

  private final Traffic log = new Traffic();

  @Test
  void thePageChartsRoutesLimitsClientsBreakersAndTheComparison() throws Exception {
    log.plain(0, "192.0.2.7", "POST /login", 200).plain(1, "192.0.2.7", "POST /login", 200);
    log.plain(3000, 500).plain(3001, 200);
    String html = log.going(OPEN, GUARDED).toHtml();
    assertThat(html).doesNotContain("NaN", "Infinity", "<script", "href", "src=");
    // Without its tags, since this assertion takes time by the square of the length.
    assertThat(html.replaceAll("<[^>]*>", ""))
        .containsSubsequence(
            "All requests, per 30 seconds",
            "Going from old.yaml to new.yaml",
            "lost: only old.yaml allows",
            "Who loses most with new.yaml",
            "Routes under new.yaml",
            "Route login, per",
            "Refusals, per",
            "login/per-ip",
            "Refusals, by client and limit",
            "192.0.2.7",
            "Breaker of site, per",
            "refused by a breaker",
            "opened");
  }

  @Test
  void everyFormOfTheReportSaysWhoWasFlaggedAndWhy() throws Exception {
    for (int second = 0; second < 900; second++) {
      log.plain(
          second, "203.0.113." + (second / 20 + second * second % 7), "GET /" + second % 6, 200);
      for (int guess = 0; second >= 600 && guess < 5; guess++) {
        log.plain(second, "198.51.100.66", "POST /<b>login", 401);
      }
    }
    ReplayReport report = log.under(OPEN + "\nabuse: {}");
    String reason = report.flagged().get(0).reason();
    assertThat(report.toText()).contains("Flagged\n  - 198.51.100.66 at 2025-01-29T10:1", reason);
    assertThat(report.toJson()).contains("\"flagged\":[{\"caller\":\"198.51.100.66\"");
    assertThat(report.toHtml()).contains("Flagged clients").doesNotContain("<b>login");
  }

  @Test
  void aClientsTextStaysText() throws Exception {
    log.plain(0, 200).plain(0, "192.0.2.1", "GET /..;/<b>bold</b>", 200);
    assertThat(log.under(OPEN).toHtml()).contains("&lt;b&gt;bold").doesNotContain("<b>bold");
  }

  @Test
  void anEmptyLogGetsAPageWithoutCharts() throws Exception {
    assertThat(log.going(OPEN, GUARDED).toHtml()).contains("0 lines").doesNotContain("<svg");
  }
}
