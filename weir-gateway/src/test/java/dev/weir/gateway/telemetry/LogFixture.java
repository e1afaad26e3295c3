package dev.weir.gateway.telemetry;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** In a policy, LOG stands for a file of the test's own. */
abstract class LogFixture extends GatewayFixture {
  static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  static final String PARENT = "traceparent: 00-" + TRACE + "-00f067aa0ba902b7-01";

  @TempDir Path folder;
  Path file;

  @BeforeEach
  void serve() {
    file = folder.resolve("weir.log");
    backend.answering(200, "ok");
  }

  @Override
  protected String text(String policy) {
    return super.text(policy.replace("LOG", '"' + file.toString() + '"'));
  }

  static JsonNode json(String text) {
    return JsonMapper.shared().readTree(text);
  }

  /** The whole lines so far. */
  static List<JsonNode> lines(Path log) {
    try {
      String text = Files.exists(log) ? Files.readString(log) : "";
      return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(LogFixture::json).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<JsonNode> awaitLines(int count) {
    Await.until("the log has " + count + " lines", () -> lines(file).size() >= count);
    return lines(file);
  }
}
