package dev.weir.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.loader.PolicyLoader;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The gateway's access log, as the commands write and read it. */
class OwnLogTest {
  private static final String POLICY =
      """
      listen: 127.0.0.1:0
      admin: false
      threads: 1
      trusted_proxies: [127.0.0.1]
      access_log: { file: access.log, keep: [header:X-Env, query:v] }
      clients:
        from: [api_key:X-Api-Key, header:X-User]
        plan: header:X-Plan
        known: { acme: { api_keys: [k-acme], weight: 2 } }
      limits:
        per-ip: { per: ip, rate: 30/10s, unless: { ips: [127.0.0.0/8, 192.0.2.1] } }
      routes:
        beta:
          path: /api/**
          headers: { X-Env: beta }
          respond: { text: ok }
          limits: { token: { per: query:token, rate: 1/s, burst: 2 } }
        api:
          path: /api/**
          respond: { text: ok }
          limits:
            client: { per: client, rate: 10/min, plans: { vip: 20/min } }
            old: { per: header:Authorization, rate: 2/10s, when: { query: { v: "1" } } }
        login:
          path: /login/{shop}
          respond: { status: 401, text: nope }
          limits: { tries: { per: [cookie:sid, param:shop], rate: 3/10s, charge_on: [401] } }
      """;

  @TempDir Path folder;
  private final Random random = new Random(6);

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String request() {
    return "GET "
        + any("/api/a", "//API/b;x=1", "/login/a", "/login/%62", "/none", "/api/..;/x")
        + any("", "?token=a&v=1", "?v=2&token=%61", "?token=b&v=1", "?token=a&token=b")
        + " HTTP/1.1\r\nHost: shop.example\r\nConnection: close\r\n"
        + any("", "X-Forwarded-For: 192.0.2.1\r\n", "X-Forwarded-For: 10.0.0.1, 2001:db8::1\r\n")
        + any("", "", "X-Env: beta\r\n")
        + any("", "X-Api-Key: k-acme\r\n", "X-User: ann\r\n", "X-User: a\r\nX-User: b\r\n")
        + any("", "X-Plan: vip\r\n")
        + any("", "Authorization: bearer t1\r\n", "Authorization: Bearer t1\r\n")
        + any("", "Cookie: sid=1; a=2\r\n", "Cookie: sid=\"1\"\r\n", "Cookie: sid=2\r\n")
        + "\r\n";
  }

  private static String answer(int port, String request) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket.getOutputStream().write(request.getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  @Test
  void replayingAGatewaysOwnLogGivesItsVerdicts() throws Exception {
    Path policy = Files.writeString(folder.resolve("weir.yaml"), POLICY);
    FakeClock clock = new FakeClock(Instant.parse("2026-03-02T10:00:00Z"));
    Map<String, Long> statuses = new TreeMap<>();
    Map<String, Long> refusals = new TreeMap<>();
    try (Gateway gateway = Gateway.start(PolicyLoader.load(policy, name -> null).policy(), clock)) {
      for (int i = 0; i < 1500; i++) {
        clock.advance(Duration.ofMillis(random.nextInt(60)));
        String request = request();
        String answer = answer(gateway.addresses().get(0).port(), request);
        String status = answer.split(" ")[1];
        statuses.merge(request.startsWith("GET /none") ? "none " + status : status, 1L, Long::sum);
        if (answer.startsWith("HTTP/1.1 429")) {
          JsonMapper.shared()
              .readTree(answer.substring(answer.indexOf("\r\n\r\n")))
              .get("violated-policies")
              .forEach(limit -> refusals.merge(limit.asString(), 1L, Long::sum));
        }
      }
    }
    Run run = Run.weir("replay", policy.toString(), folder + "/access.log", "--json");
    JsonNode report = JsonMapper.shared().readTree(run.out());
    assertThat(report.get("allowed").asLong()).isEqualTo(statuses.get("200") + statuses.get("401"));
    assertThat(report.get("refused").asLong()).isEqualTo(statuses.get("429"));
    assertThat(report.get("unrouted").asLong())
        .isEqualTo(statuses.get("none 404") + statuses.get("none 429"));
    assertThat(report.get("skipped").asLong()).isEqualTo(statuses.get("400"));
    Map<String, Long> replayed = new TreeMap<>();
    report
        .get("limits")
        .forEachEntry((name, row) -> replayed.put(name, row.get("refused").asLong()));
    assertThat(replayed).hasSize(5).isEqualTo(refusals);
  }

  @Test
  void linesGoToStandardOutputAndOpenTelemetryIsNotLoaded() throws Exception {
    Path policy =
        Files.writeString(
            folder.resolve("weir.yaml"),
            """
            listen: 127.0.0.1:0
            admin: false
            access_log: stdout
            decision_log: stdout
            routes: { api: { respond: { text: ok }, limits: { l: { rate: 1/h } } } }
            """);
    Path loaded = folder.resolve("classes.txt");
    try (Server server =
        Server.start(List.of("-Xlog:class+load:file=" + loaded), "run", policy.toString())) {
      String request = "GET /a HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n";
      answer(server.url().getPort(), request);
      assertThat(server.awaitLine("\"path\":\"/a\"")).startsWith("{\"time\":").endsWith("}");
      answer(server.url().getPort(), request);
      assertThat(server.awaitLine("decision_type")).contains("rate_limit");
    }
    assertThat(Files.readString(loaded)).contains("AccessLog").doesNotContain("] io.opentelemetry");
  }
}
