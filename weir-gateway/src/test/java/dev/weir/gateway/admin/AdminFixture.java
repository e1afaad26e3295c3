package dev.weir.gateway.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import tools.jackson.databind.JsonNode;

/** Talks to the admin port as curl would. */
abstract class AdminFixture extends GatewayFixture {
  static final String TOKEN = "a-long-admin-token";
  static final String BEARER = "Authorization: Bearer " + TOKEN;
  static final String ADMIN = "admin: { listen: 127.0.0.1:0, token: " + TOKEN + " }\n";
  static final String API =
      """
      routes:
        api:
          path: /**
          to: BACKEND
          breaker: { open_when: [{ consecutive_failures: 2 }] }
          limits: { per-ip: { per: ip, rate: 5/h } }
      """;

  @BeforeEach
  void serve() {
    backend.answering(request -> Wire.response(request.target().equals("/bad") ? 500 : 200, "ok"));
  }

  static Message call(Gateway node, String line, String body, String... fields) {
    String bytes = new String(body.getBytes(UTF_8), ISO_8859_1);
    List<String> all = new ArrayList<>(List.of(fields));
    if (all.stream().noneMatch(field -> field.startsWith("Host:"))) {
      all.add("Host: 127.0.0.1:9901");
    }
    all.add("Content-Length: " + bytes.length());
    try (Wire wire = Wire.to(node.adminAddress().port())) {
      return wire.send(Wire.request(line, all.toArray(String[]::new)) + bytes).read();
    }
  }

  /** A request with the token, which must succeed. */
  static JsonNode ok(Gateway node, String line, String body) {
    Message answer = call(node, line, body, BEARER);
    assertThat(answer.status()).as(answer.body()).isEqualTo(200);
    return answer.json();
  }

  JsonNode ok(String line, String body) {
    return ok(gateway, line, body);
  }

  JsonNode status() {
    return ok("GET /api/status", "");
  }

  void refused(String line, String body, int status, String words) {
    Message answer = call(gateway, line, body, BEARER);
    assertThat(answer.status()).as(line + " " + answer.body()).isEqualTo(status);
    assertThat(answer.json().get("detail").asString()).contains(words);
  }

  static String counters(String limit, String... keys) {
    StringBuilder target = new StringBuilder(" /api/counters?limit=" + limit);
    for (String key : keys) {
      target.append("&key=").append(URLEncoder.encode(key, UTF_8));
    }
    return target.toString();
  }

  static int statusAt(Gateway node, String line, String... fields) {
    return askAt(node.addresses().get(0).port(), line, fields).status();
  }
}
