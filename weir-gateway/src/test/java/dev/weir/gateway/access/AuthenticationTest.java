package dev.weir.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuthenticationTest extends AccessFixture {
  private static final String[] PREFLIGHT = {
    "Origin: https://a.app.test", "Access-Control-Request-Method: POST"
  };

  @TempDir Path folder;

  @Test
  void aKeyOrATokenWillDoAndNothingElse() throws Exception {
    serveRoute("auth: [api_key, jwt], fallback: [{ respond: { status: 200 } }]");

    assertThat(status("GET /", PRO_KEY)).isEqualTo(200);
    assertThat(status("GET /?token=pro-0123456789abcdef")).isEqualTo(200);
    assertThat(status("GET /", bearer("'sub':'al'"))).isEqualTo(200);
    assertThat(status("GET /", "X-Api-Key: made-up")).isEqualTo(401);
    assertThat(status("GET /", "X-Name: acme")).isEqualTo(401);
    assertThat(status("GET /", PRO_KEY, FREE_KEY)).isEqualTo(401);
    assertThat(ask("GET /").header("WWW-Authenticate"))
        .isEqualTo("Bearer realm=\"api\", ApiKey realm=\"api\"");
    assertThat(ask("GET /", bearer("'nbf':3000000000")).header("WWW-Authenticate"))
        .contains("invalid_token");
    assertThat(backend.requests()).hasSize(3);
    assertThat(metric("weir_requests_total", "outcome=unauthenticated")).isEqualTo(5);
  }

  @Test
  void theNearestAuthAppliesAndUnroutedRequestsMeetTheTopLevels() throws Exception {
    serve(
        """
        auth: api_key
        groups: { people: { auth: jwt } }
        routes:
          a: { path: /a, to: BACKEND }
          b: { path: /b, to: BACKEND, group: people }
          c: { path: /c, to: BACKEND, group: people, auth: none }
        """);

    assertThat(Stream.of("/a", "/b", "/c", "/d").map(path -> status("GET " + path, PRO_KEY)))
        .containsExactly(200, 401, 200, 404);
    assertThat(Stream.of("/a", "/b", "/c", "/d").map(path -> status("GET " + path)))
        .containsExactly(401, 401, 200, 401);
  }

  @Test
  void failuresAreChargedToTheAddressAlone() throws IOException {
    serveRoute(
        "auth: api_key, limits: { ip: { per: ip, rate: 3/min }, total: { rate: 2/min }, each: { per: client, rate: 2/min } }");

    assertThat(statuses(4, "GET /", from("192.0.2.1"), "X-Name: acme"))
        .containsExactly(401, 401, 401, 429);
    assertThat(status("GET /", from("192.0.2.1"), PRO_KEY))
        .as("a right guess looks no different")
        .isEqualTo(429);
    assertThat(statuses(2, "GET /", from("192.0.2.2"), PRO_KEY)).containsOnly(200);
  }

  @Test
  void aRefusalDoesNotNeedTheStore() throws IOException {
    serve(
        """
        store: { redis: "redis://127.0.0.1:%d", on_failure: refuse }
        deny: { ips: [192.0.2.9] }
        routes: { api: { to: BACKEND, auth: api_key, limits: { ip: { per: ip, rate: 9/min } } } }
        """
            .formatted(Ports.free()));

    assertThat(status("GET /")).isEqualTo(401);
    assertThat(status("GET /", from("192.0.2.9"))).isEqualTo(403);
    assertThat(status("GET /", PRO_KEY)).isEqualTo(503);
  }

  @Test
  void everyHashThatHtpasswdWritesIsChecked() throws IOException {
    serveRoute("auth: { basic: " + USERS + " }, limits: { ip: { per: ip, rate: 99/min } }");

    for (String user : List.of("bcrypt", "apr1", "sha", "sha256")) {
      assertThat(statuses(2, "GET /", basic(user + ":pä:ss"))).as(user).containsOnly(200);
      assertThat(status("GET /", basic(user + ":pä:s"))).as(user).isEqualTo(401);
    }
    assertThat(status("GET /", basic("nobody:pä:ss"))).isEqualTo(401);
    assertThat(status("GET /", basic("bcrypt:" + "x".repeat(200)))).isEqualTo(401);
    assertThat(status("GET /", "Authorization: Basic !!")).isEqualTo(401);
    Message refused = ask("GET /");
    assertThat(refused.header("WWW-Authenticate")).startsWith("Basic realm=");
    assertThat(refused.header("X-RateLimit-Remaining")).as("each was charged once").isEqualTo("83");
  }

  @Test
  void aUserWhoIsRemovedFromTheFileIsForgotten() throws IOException {
    Path users = Files.copy(USERS, folder.resolve("users"));
    serveRoute("auth: { basic: " + users + " }, allow: { clients: [sha, apr1] }");
    assertThat(status("GET /", basic("sha:pä:ss"))).isEqualTo(200);
    assertThat(status("GET /", basic("bcrypt:pä:ss"), "X-Name: sha")).isEqualTo(403);

    Files.write(users, Files.readAllLines(USERS).subList(0, 2));

    Await.until("the user is gone", () -> status("GET /", basic("sha:pä:ss")) == 401);
  }

  @Test
  void aPreflightIsAnsweredByCorsOrRefusedOrForwarded() throws IOException {
    serve(
        """
        auth: api_key
        deny: { ips: [192.0.2.9] }
        routes:
          own: { path: /own, to: BACKEND, cors: { origins: ["https://*.app.test"] } }
          none: { path: /none, to: BACKEND }
          theirs: { path: /theirs, methods: [POST], to: BACKEND, cors: upstream }
        """);

    assertThat(ask("OPTIONS /own", PREFLIGHT).header("Access-Control-Allow-Origin"))
        .isEqualTo("https://a.app.test");
    assertThat(status("OPTIONS /none", PREFLIGHT)).isEqualTo(401);
    assertThat(backend.requests()).isEmpty();
    assertThat(status("OPTIONS /theirs", PREFLIGHT)).isEqualTo(200);
    assertThat(status("OPTIONS /theirs", PREFLIGHT[0], PREFLIGHT[1], from("192.0.2.9")))
        .isEqualTo(403);
    assertThat(status("POST /theirs", PREFLIGHT)).isEqualTo(401);
    assertThat(
            status("OPTIONS /theirs", PREFLIGHT[0], PREFLIGHT[1], "X-HTTP-Method-Override: POST"))
        .isEqualTo(401);
    assertThat(ask("GET /own", PREFLIGHT[0]).header("Access-Control-Allow-Origin"))
        .as("a page can read its 401")
        .isNotNull();
    for (String origin :
        List.of(
            "https://app.test",
            "https://evilapp.test",
            "http://a.app.test",
            "https://a.app.test.evil.test")) {
      assertThat(ask("GET /own", "Origin: " + origin).header("Access-Control-Allow-Origin"))
          .as(origin)
          .isNull();
    }
  }

  @Test
  void aRefusalIsLoggedWithItsRuleAndNoKey() throws IOException {
    serve(
        "access_log: %s/access\ndecision_log: %1$s/decisions\nroutes: { api: { to: BACKEND, auth: api_key } }"
            .formatted(folder));

    ask("GET /");
    ask("GET /?token=wrong-0123456789");
    ask("GET /?token=pro-0123456789abcdef");
    gateway.close();

    assertThat(folder.resolve("decisions"))
        .content()
        .contains("api/auth", "no_credentials", "unknown_api_key")
        .doesNotContain("0123456789");
    assertThat(folder.resolve("access"))
        .content()
        .contains("unauthenticated", "acme")
        .doesNotContain("0123456789");
  }
}
