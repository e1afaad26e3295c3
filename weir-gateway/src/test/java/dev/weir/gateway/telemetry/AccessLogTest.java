package dev.weir.gateway.telemetry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Wire;
import dev.weir.request.Latin1Text;
import dev.weir.request.Sha256;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AccessLogTest extends LogFixture {
  private static final String LOGGED = "access_log: LOG\n" + PLAIN;
  private static final String KEYED =
      """
      access_log: { file: LOG, keep: [header:X-Env, query:page], secret: pepper }
      clients: { from: [api_key:X-Api-Key, header:X-User], known: { acme: { api_keys: [SECRET1] } } }
      limits:
        a: { per: [header:Authorization, query:token, cookie:sid], rate: 100/s }
        b: { per: client, rate: 100/s }
      """
          + PLAIN;

  @Test
  void aLineSaysWhoAskedForWhatAndHowItEnded() throws IOException {
    backend.answering(
        request -> {
          clock.advance(Duration.ofNanos(12_045_000));
          return Wire.response(201, "made");
        });
    start("trusted_proxies: [127.0.0.1]\nlimits: { one: { rate: 1/h } }\n" + LOGGED);
    try (Wire wire = connect()) {
      wire.send(
          "GET /a/b?c=d HTTP/1.1\r\nHost: shop.example\r\nX-Forwarded-For: 203.0.113.7\r\n"
              + "User-Agent: curl/8\r\nX-Request-Id: r1\r\n"
              + PARENT
              + "\r\n\r\n");
      wire.read();
    }
    ask("GET /again");
    List<JsonNode> lines = awaitLines(2);
    assertThat(lines.get(0))
        .isEqualTo(
            json(
                """
                {"time": "2026-03-02T10:00:00.000Z", "ip": "203.0.113.7", "method": "GET",
                 "host": "shop.example", "path": "/a/b", "status": 201, "duration_ms": 12.045,
                 "outcome": "allowed", "route": "api", "over": [], "user_agent": "curl/8",
                 "request_id": "r1", "trace_id": "%s"}
                """
                    .formatted(TRACE)));
    assertThat(lines.get(1).toString())
        .contains("10:00:00.012Z", "\"status\":429", "\"refused\"", "\"over\":[\"one\"]");
  }

  @Test
  void noSecretReachesItYetEqualKeysLookEqualAfterARestart() throws IOException {
    String target = "GET /a;jsessionid=SECRET2/b?token=SECRET3&SECRET4&page=2&page=3";
    String[] fields = {
      "Authorization: Basic SECRET5",
      "Cookie: sid=SECRET6; other=SECRET7",
      "Referer: http://shop.example/?SECRET8",
      "X-Env: prod",
      "X-User: SECRET9"
    };
    start(KEYED);
    ask(target, fields);
    ask("GET /?token=other", "X-Api-Key: SECRET1");
    ask("GET /bad#SECRET0");
    gateway.close();
    start(KEYED);
    ask(target, fields);
    List<JsonNode> lines = awaitLines(4);
    assertThat(Files.readString(file))
        .doesNotContainIgnoringCase("secret")
        .doesNotContain(Sha256.shown("SECRET3").substring("sha256:".length()));
    JsonNode first = lines.get(0);
    assertThat(first.get("path").asString()).isEqualTo("/a/b");
    assertThat(first.get("kept"))
        .isEqualTo(json("{\"header:x-env\": [\"prod\"], \"query:page\": [\"2\", \"3\"]}"));
    assertThat(first.get("keys").propertyNames())
        .containsExactly("cookie:sid", "header:authorization", "query:token");
    assertThat(first.get("keys")).isEqualTo(lines.get(3).get("keys"));
    assertThat(first.get("client")).isEqualTo(lines.get(3).get("client"));
    assertThat(first.at("/keys/query:token")).isNotEqualTo(lines.get(1).at("/keys/query:token"));
    assertThat(lines.get(1).get("client").asString()).isEqualTo("acme");
  }

  @Test
  void aCallersTextStaysText() throws IOException {
    String agent = "\"},{\"status\":200\\ \t<b> caf\u00e9 \u2028\u009b";
    start(LOGGED);
    ask("GET /\"a\"", "User-Agent: " + Latin1Text.toBytes(agent + "."));
    ask("GET /", "User-Agent: " + "x".repeat(30_000));
    List<JsonNode> lines = awaitLines(2);
    assertThat(lines.get(0).get("user_agent").asString()).isEqualTo(agent + ".");
    assertThat(lines.get(0).get("path").asString()).isEqualTo("/\"a\"");
    assertThat(lines.get(1).get("user_agent").asString()).hasSize(1024);
    assertThat(Files.readString(file)).matches("[ -~\n]*");
  }

  @Test
  void itFollowsBothOfLogrotatesWays() throws IOException {
    start(LOGGED);
    ask("GET /1");
    awaitLines(1);
    Path rotated = Files.move(file, folder.resolve("weir.log.1"));
    int[] sent = {1};
    Await.until(
        "a new file is written",
        () -> {
          sent[0] += statuses(1, "GET /2").size();
          return !lines(file).isEmpty();
        });
    awaitMetric(sent[0], "weir_log_lines_total", "log=access");
    assertThat(lines(rotated).size() + lines(file).size()).isEqualTo(sent[0]);

    Files.write(file, new byte[0]);
    ask("GET /3");
    assertThat(awaitLines(1).get(0).get("path").asString()).isEqualTo("/3");
  }

  @Test
  void aFullDiskCostsLinesAndNoRequest() throws IOException {
    Log log = closing(new Log());
    start("access_log: /dev/full\n" + PLAIN);
    assertThat(statuses(20, "GET /")).containsOnly(200);
    awaitMetric(20, "weir_log_dropped_lines_total", "log=access");
    assertThat(log.lines("access_log cannot be written")).hasSize(1);
  }

  @Test
  void aReaderThatStallsCostsLinesAndNoRequest() throws Exception {
    assertThat(new ProcessBuilder("mkfifo", file.toString()).start().waitFor()).isZero();
    start("access_log: LOG\nroutes: { a: { path: /**, respond: { text: ok } } }\n");
    Wire wire = connect();
    int sent = AsyncLogWriter.MAX_BYTES / 16_000 + 50;
    for (int i = 0; i < sent; i++) {
      assertThat(wire.ask("GET /" + "a".repeat(16_000)).status()).isEqualTo(200);
    }
    long dropped = (long) metric("weir_log_dropped_lines_total", "log=access");
    assertThat(dropped).isPositive();
    try (var reader = Files.newBufferedReader(file)) {
      for (int i = 0; i < sent - dropped; i++) {
        assertThat(json(reader.readLine()).get("status").asInt()).isEqualTo(200);
      }
    }
  }

  @Test
  void reloadsSwitchItOnAndOffButNotToAFileThatCannotBeWritten() throws IOException {
    start(PLAIN);
    ask("GET /before");
    gateway.apply(policy(LOGGED));
    String nowhere = "access_log: " + folder.resolve("no/such.log") + "\n" + PLAIN;
    assertThatIOException()
        .isThrownBy(() -> gateway.apply(policy(nowhere)))
        .withMessageContainingAll("access_log cannot be written", "no/such.log");
    ask("GET /during");
    gateway.apply(policy("access_log: off\n" + PLAIN));
    ask("GET /after");
    gateway.close();
    assertThat(awaitLines(1)).extracting(l -> l.get("path").asString()).containsExactly("/during");
  }

  @Test
  void aRequestThatShutdownCutsOffHasItsLineByTheEnd() throws Exception {
    Backend silent = closing(new Backend());
    start(
        "access_log: LOG\nshutdown: { drain: 50ms }\nroutes: { api: { to: '%s' } }"
            .formatted(silent.url()));
    connect().send(Wire.request("GET /slow"));
    silent.accept().read();
    gateway.shutDown();
    assertThat(lines(file)).map(line -> line.get("path").asString()).containsExactly("/slow");
  }
}
