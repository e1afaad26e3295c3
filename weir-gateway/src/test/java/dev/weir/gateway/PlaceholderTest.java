package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import org.junit.jupiter.api.Test;

/** Headers whose values come from the request. */
class PlaceholderTest extends GatewayFixture {
  private static final String CLIENTS =
      """
      clients:
        from: api_key:X-Api-Key
        known:
          alice: { api_keys: [alice-key-0123456789], plan: pro }
          bob: { api_keys: [bob-key-0123456789] }
      """;
  private static final String ALICE = "X-Api-Key: alice-key-0123456789";
  private static final String BOB = "X-Api-Key: bob-key-0123456789";

  private Message forwarded(String line, String... headers) {
    assertThat(ask(line, headers).status()).isEqualTo(200);
    return backend.requests().get(backend.requests().size() - 1);
  }

  @Test
  void eachPlaceholderHasItsValueAndOtherBracesStayText() throws Exception {
    backend.answering(200, "ok");
    start(
        CLIENTS
            + """
        routes:
          api:
            path: /items/{id}
            to: BACKEND
            set_headers:
              A: "{ip} {scheme} {host} {method} {path} {uri} {request_id}"
              B: "{client} {plan} {header:X-In} {query:q} {cookie:c} {param:id}"
              C: '{"who":"{client}","n":{"a":1}}'
              Host: "{host}"
            response_headers: { X-For: "{client}", X-None: "{query:none}" }
        """);
    String[] headers = {
      ALICE, "Host: Shop.test:81", "x-in: in", "Cookie: b=1; c=2", "X-Request-Id: r1"
    };
    Message sent = forwarded("GET /items/Ab%43?q=a%20b", headers);
    assertThat(sent.header("A"))
        .isEqualTo("127.0.0.1 http shop.test GET /items/Ab%43 /items/Ab%43?q=a%20b r1");
    assertThat(sent.header("B")).isEqualTo("alice pro in a b 2 AbC");
    assertThat(sent.header("C")).isEqualTo("{\"who\":\"alice\",\"n\":{\"a\":1}}");
    assertThat(sent.header("Host")).isEqualTo("shop.test");
    Message response = ask("GET /items/1", ALICE);
    assertThat(response.header("X-For")).isEqualTo("alice");
    assertThat(response.header("X-None")).isNull();
  }

  @Test
  void aClientsOwnCopyNeverReachesTheUpstream() throws Exception {
    backend.answering(200, "ok");
    start(
        CLIENTS
            + "routes: { api: { path: /**, to: BACKEND, set_headers: { X-User: '{client}' } } }");
    assertThat(forwarded("GET /", "x-user: root", "X_User: root").fields())
        .noneMatch(line -> line.contains("root"));
    assertThat(forwarded("GET /", BOB, "X-User: root", "Connection: X-User").headers("X-User"))
        .containsExactly("bob");
    Wire wire = connect();
    wire.send(
        Wire.request("POST /", "Transfer-Encoding: chunked")
            + "1\r\na\r\n0\r\nX_USER: root\r\nX-Sum: 1\r\n\r\n");
    assertThat(wire.read().status()).isEqualTo(200);
    assertThat(backend.requests().get(2).trailers()).containsExactly("X-Sum: 1");
  }

  @Test
  void anAmbiguousOrUnfitValueRemovesTheHeader() throws Exception {
    backend.answering(200, "ok");
    start(
        "routes: { api: { path: /**, to: BACKEND, set_headers: { X-Q: 'is {query:q}', Host: '{query:h}' } } }");
    assertThat(forwarded("GET /?q=1&q=2").header("X-Q")).isNull();
    assertThat(forwarded("GET /?q=a%0d%0aX-More:%201").fields())
        .noneMatch(line -> line.startsWith("X-Q") || line.startsWith("X-More"));
    assertThat(forwarded("GET /?h=a/b").header("Host")).isEqualTo("127.0.0.1:" + backend.port());
  }

  @Test
  void weirsOwnResponsesAndFallbacksFillTheirHeaders() throws Exception {
    Backend spare = closing(new Backend().answering(200, "spare"));
    start(
        CLIENTS
            + """
        routes:
          own:
            path: /own
            respond: { headers: { X-For: "{client}" }, text: "{client}" }
            limits: { all: { rate: 1/h } }
            refusal: { headers: { X-Why: "{client} is over {limit}" } }
          fixed: { path: /fixed, enabled: false, fallback: { respond: { headers: { X-For: "{client}" } } } }
          spare: { path: /spare, enabled: false, fallback: { to: "%s", set_headers: { X-User: "{client}" } } }
        """
                .formatted(spare.url()));
    Message own = ask("GET /own", ALICE);
    assertThat(own.header("X-For")).isEqualTo("alice");
    assertThat(own.body()).isEqualTo("{client}");
    assertThat(ask("GET /own", BOB).header("X-Why")).isEqualTo("bob is over 1");
    assertThat(ask("GET /fixed", BOB).header("X-For")).isEqualTo("bob");
    ask("GET /spare", ALICE);
    assertThat(spare.requests().get(0).header("X-User")).isEqualTo("alice");
  }

  @Test
  void aCachedResponseVariesByTheValueThatTheUpstreamGot() throws Exception {
    backend.answering(request -> response(200, "for " + request.header("X-User"), "Vary: X-User"));
    start(
        CLIENTS
            + """
        routes:
          api:
            to: BACKEND
            set_headers: { X-User: "{client}", X-Trace: "{request_id}" }
            fallback: { cache: { shared: true } }
        """);
    ask("GET /", ALICE);
    backend.answering(500, "down");
    assertThat(ask("GET /", ALICE).body()).isEqualTo("for alice");
    assertThat(ask("GET /", BOB).body()).isEqualTo("down");
    assertThat(ask("GET /", "X-User: set alice").body()).isEqualTo("down");
  }

  @Test
  void aClaimMakesItsRouteVerifyTokens() throws Exception {
    String secret = "0123456789abcdef0123456789abcdef";
    backend.answering(200, "ok");
    start(
        "jwt: { issuer: any, audience: any, secret: "
            + secret
            + " }\nroutes: { api: { to: BACKEND, set_headers: { X-Org: '{claim:org}' } } }");
    SignedJWT token =
        new SignedJWT(
            new JWSHeader(JWSAlgorithm.HS256),
            new JWTClaimsSet.Builder()
                .claim("org", "acme")
                .claim("exp", START.getEpochSecond() + 600)
                .build());
    token.sign(new MACSigner(secret));
    assertThat(forwarded("GET /", "Authorization: Bearer " + token.serialize()).header("X-Org"))
        .isEqualTo("acme");
    assertThat(forwarded("GET /", "X-Org: acme").header("X-Org")).isNull();
  }
}
