package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.engine.Engine;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.usage.ResponseCostReader;
import dev.weir.gateway.usage.ResponseCostSources;
import dev.weir.plugin.Headers;
import dev.weir.request.Latin1Text;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The usage in an answer that streams past. */
final class UsageProperties {
  private static final ResponseCostSources PLAN =
      ResponseCostSources.of(
          new Engine(new FakeClock())
              .apply(
                  Inputs.policy(
                      """
                      routes:
                        llm:
                          to: http://127.0.0.1:9000
                          limits:
                            tokens:
                              rate: 1000/min
                              cost: { reserve: 10, settle: "json:/usage/total" }
                      """))
              .routes()
              .get(0));

  private UsageProperties() {}

  static void check(String input) throws IOException {
    byte[] bytes = Inputs.bytes(input);
    int step = 2 + Math.floorMod(input.hashCode(), 30);
    long whole = read("identity", bytes, bytes.length);
    requireSame(read("identity", bytes, 1), whole, "single bytes give the same usage");
    requireSame(read("identity", bytes, step), whole, "any split gives the same usage");
    requireSame(read("gzip", Inputs.gzip(input), step), whole, "gzip gives the same usage");
    for (String coding : new String[] {"gzip", "deflate"}) {
      requireSame(read(coding, bytes, 1), read(coding, bytes, 1 << 20), "no split mends " + coding);
    }

    String echoed = echoed(Latin1Text.fromBytes(input));
    String answer = "{\"a\":" + echoed + ",\"usage\":{\"total\":150},\"b\":" + echoed + "}";
    requireSame(read(answer), 150L, "what a client has echoed hides no usage");
    requireSame(read("data: " + answer + "\n\n"), 150L, "it hides none in an event");
    requireSame(
        read(":\n" + input + "\n\n\ndata: {\"usage\":{\"total\":150}}\n\n"),
        150L,
        "no earlier event hides the last");
  }

  /** The text as JSON on one line: itself if it is JSON, and otherwise a string. */
  private static String echoed(String text) {
    JsonMapper json = JsonMapper.shared();
    try {
      JsonNode tree = json.readTree(text);
      if (!tree.isMissingNode()) {
        return Latin1Text.toBytes(text.replace('\n', ' ').replace('\r', ' '));
      }
    } catch (JacksonException notJson) {
      return Latin1Text.toBytes(json.writeValueAsString(text));
    }
    return "null";
  }

  private static long read(String answer) {
    return read("identity", Inputs.bytes(answer), answer.length());
  }

  private static long read(String coding, byte[] body, int step) {
    AtomicLong used = new AtomicLong(-1);
    HeaderList head = new HeaderList();
    head.add("Content-Encoding", coding);
    ResponseCostReader reader = PLAN.read(head, (usage, n) -> used.set(n));
    for (int at = 0; at < body.length; at += step) {
      reader.onData(ByteBuffer.wrap(body, at, Math.min(step, body.length - at)));
    }
    reader.onEnd(Headers.create());
    return used.get();
  }
}
