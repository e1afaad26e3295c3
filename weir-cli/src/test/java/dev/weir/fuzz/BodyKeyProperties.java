package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.bodykey.BodyKeyExtractor;
import dev.weir.gateway.http.HeaderList;
import dev.weir.request.Latin1Text;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Keys in a request's body. The first line of an input is its content type. */
final class BodyKeyProperties {
  private static final BodyKeyExtractor KEYS = new BodyKeyExtractor(List.of("/user", "/a/1/b"));

  private BodyKeyProperties() {}

  static void check(String input) throws IOException {
    String[] parts = input.contains("\n") ? input.split("\n", 2) : new String[] {"", input};
    String type = parts[0].replaceAll("[^ -~]", "").strip();
    String body = parts[1];
    List<String> plain = read(type, "identity", Inputs.bytes(body));
    for (String key : plain) {
      requireCounted(key, read(type, "gzip", Inputs.gzip(body)), "gzip hides no key");
    }
    for (String key : read("", "identity", asForm(byJackson(body)))) {
      requireCounted(key, plain, "the name that a JSON backend reads is counted");
    }
    for (String key : read("", "identity", asForm(Latin1Text.fromBytes(body)))) {
      String json =
          JsonMapper.shared().writeValueAsString(Map.of("user", Latin1Text.fromBytes(body)));
      requireCounted(key, read("", "identity", json.getBytes(UTF_8)), "JSON and forms agree");
    }
  }

  /** Two values mean that the request counts with all unclear ones. */
  private static void requireCounted(String key, List<String> found, String property) {
    require(found.size() == 2 || found.contains(key), property, found + " for " + key);
  }

  private static String byJackson(String body) {
    try {
      JsonNode user = JsonMapper.shared().readTree(Inputs.bytes(body)).path("user");
      return user.isString() ? user.asString() : null;
    } catch (JacksonException notJson) {
      return null;
    }
  }

  private static byte[] asForm(String user) {
    boolean spellable = user != null && UTF_8.newEncoder().canEncode(user);
    return Inputs.bytes(spellable ? "user=" + URLEncoder.encode(user, UTF_8) : "");
  }

  private static List<String> read(String type, String coding, byte[] body) {
    HeaderList head = new HeaderList();
    head.add("Content-Type", type).add("Content-Encoding", coding);
    return KEYS.read("/", head, body, 1 << 20).getOrDefault("/user", List.of());
  }
}
