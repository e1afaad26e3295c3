package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.util.List;
import org.junit.jupiter.api.Test;

class RequestIdTest extends GatewayFixture {
  @Test
  void aRelayedResponseHasTheIdThatItsUpstreamGotAndNoOther() throws Exception {
    backend.answering(request -> response(200, "ok", "x-request-id: inner"));
    start(PLAIN);
    Message response = ask("GET /");
    assertThat(response.headers("X-Request-Id"))
        .containsExactly(backend.requests().get(0).header("X-Request-Id"));
  }

  @Test
  void everyProblemHasTheIdInItsHeaderAndAsTextInItsBody() throws Exception {
    start(
        """
        routes:
          limited: { path: /limited, respond: { status: 204 }, limits: { all: { rate: 0/h } } }
          closed: { path: /closed, maintenance: true }
          body: { path: /body, respond: { status: 204 }, max_buffer: 1B, limits: { l: { rate: 1/h, per: "body:/a" } } }
        """);
    String id = "a\",\"status\":200,\"b\\{limit}";
    for (String path : List.of("/limited", "/closed", "/none", "/%zz")) {
      Message problem = ask("GET " + path, "X-Request-Id: " + id);
      assertThat(problem.header("X-Request-Id")).isEqualTo(id);
      assertThat(problem.json().get("request_id").asString()).isEqualTo(id);
      assertThat(problem.json().get("status").asInt()).isEqualTo(problem.status());
    }
    Message unread = ask("GET /", "Host: a/b");
    Message ofFilter =
        connect()
            .send(
                Wire.request("POST /body", "Content-Type: application/json", "Content-Length: 7")
                    + "{\"a\":1}")
            .read();
    assertThat(ofFilter.status()).isEqualTo(413);
    for (Message problem : List.of(unread, ofFilter)) {
      assertThat(problem.json().get("request_id").asString())
          .hasSize(32)
          .isEqualTo(problem.header("X-Request-Id"));
    }
  }
}
