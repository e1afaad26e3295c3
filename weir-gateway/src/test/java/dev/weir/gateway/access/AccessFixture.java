package dev.weir.gateway.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.clients.Issuer;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;

/**
 * A gateway that knows two API keys and verifies tokens, before a backend that accepts anything.
 */
abstract class AccessFixture extends GatewayFixture {
  static final String PRO_KEY = "X-Api-Key: pro-0123456789abcdef";
  static final String FREE_KEY = "X-Api-Key: free-0123456789abcdef";
  static final Path USERS = Path.of("src/test/resources/access/users.htpasswd").toAbsolutePath();

  private static final String SECRET = "0123456789abcdef0123456789abcdef";
  private static final String CLIENTS =
      """
      trusted_proxies: [127.0.0.1]
      jwt: { secret: %s, issuer: any, audience: any }
      clients:
        from: ["header:X-Name", "api_key:X-Api-Key", "api_key_query:token", "claim:sub"]
        known:
          acme: { api_keys: [pro-0123456789abcdef], plan: pro }
          hobby: { api_keys: [free-0123456789abcdef], plan: free }
      """
          .formatted(SECRET);

  @BeforeEach
  void backendAccepts() {
    backend.answering(200, "ok");
  }

  void serve(String policy) throws IOException {
    start(CLIENTS + policy);
  }

  void serveRoute(String settings) throws IOException {
    serve("routes: { api: { to: BACKEND, " + settings + " } }");
  }

  int status(String line, String... headers) {
    return ask(line, headers).status();
  }

  Message lastAtBackend() {
    return backend.requests().get(backend.requests().size() - 1);
  }

  static String from(String address) {
    return "X-Forwarded-For: " + address;
  }

  static String bearer(String claims) throws GeneralSecurityException {
    String payload = "{\"exp\":4000000000," + claims.replace('\'', '"') + "}";
    return "Authorization: Bearer " + Issuer.hmac(SECRET.getBytes(UTF_8), payload);
  }

  static String basic(String userAndPassword) {
    return "Authorization: Basic "
        + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
  }
}
