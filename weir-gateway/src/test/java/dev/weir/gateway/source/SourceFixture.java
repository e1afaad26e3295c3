package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.io.TempDir;

/** Gateways that follow a source, and their admin ports. */
public abstract class SourceFixture extends GatewayFixture {
  protected static final String TOKEN = "Authorization: Bearer let-me-in";

  @TempDir protected Path folder;
  protected final Map<String, String> env = new ConcurrentHashMap<>(Map.of("ADMIN", "let-me-in"));

  protected String saying(String word) {
    return whole("routes: { api: { respond: { text: " + word + " } } }");
  }

  protected String whole(String policy) {
    return text(policy.strip() + "\nadmin: { listen: 127.0.0.1:0, token: \"${ADMIN}\" }");
  }

  protected Gateway follow(PolicySource source) throws IOException, PolicyRejectedException {
    gateway = closing(PolicyReloader.start(source, env::get, clock, null)).gateway();
    return gateway;
  }

  protected Message send(String line, String body, String... fields) {
    byte[] bytes = body.getBytes(UTF_8);
    List<String> all = new ArrayList<>(List.of(fields));
    all.addAll(List.of("Host: localhost", "Content-Length: " + bytes.length));
    try (Wire wire = Wire.to(gateway.adminAddress().port())) {
      return wire.send(Wire.request(line, all.toArray(String[]::new)))
          .send(new String(bytes, ISO_8859_1))
          .read();
    }
  }

  /** Replaces the policy that serves now. */
  protected Message put(String text) {
    return put(text, admin("/api/policy").header("ETag"));
  }

  protected Message put(String text, String tag) {
    return send("PUT /api/policy", text, TOKEN, "If-Match: " + tag);
  }

  protected Message rollBack(long version) {
    return send("POST /api/policy/rollback", "{\"version\": " + version + "}", TOKEN);
  }

  /** The versions' numbers, with a star on the current one. */
  protected List<String> history() {
    return admin("/api/policy/versions")
        .json()
        .valueStream()
        .map(one -> one.get("version") + (one.get("current").asBoolean() ? "*" : ""))
        .toList();
  }

  protected static String said(Gateway gateway) {
    return askAt(gateway.addresses().get(0).port(), "GET /").body();
  }
}
