package dev.weir.gateway.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/** A gateway before the one upstream {@code shop}, whose log the test can read. */
abstract class UpstreamFixture extends GatewayFixture {
  static final int READY = 0;
  static final int WARMING = 1;
  static final int EJECTED = 2;
  static final int UNHEALTHY = 3;

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  @BeforeEach
  void listenToTheLog() {
    PrintStream before = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    closing(() -> System.setErr(before));
  }

  String log() {
    return log.toString(UTF_8);
  }

  void awaitLog(String words) {
    Await.until("the log says " + words, () -> log().contains(words));
  }

  /** A policy. Each server is a URL, or its keys in braces. */
  static String shop(String keys, String... servers) {
    String list =
        Arrays.stream(servers)
            .map(server -> server.startsWith("{") ? server : "'" + server + "'")
            .collect(Collectors.joining(", "));
    return "routes: { api: { to: shop } }\nupstreams: { shop: { servers: [%s], %s } }\n"
        .formatted(list, keys);
  }

  static String with(String url, String keys) {
    return "{ url: '" + url + "', " + keys + " }";
  }

  /** A server that answers with its name. */
  Backend server(String name) {
    return closing(new Backend()).answering(200, name);
  }

  static String deadUrl() {
    return "http://127.0.0.1:" + Ports.free();
  }

  /** The bodies of so many answers, run together; a failure shows as its status in brackets. */
  String answers(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> ask("GET /"))
        .map(answer -> answer.status() == 200 ? answer.body() : "[" + answer.status() + "]")
        .collect(Collectors.joining());
  }

  /** Sends a request whose answer is read later. */
  Wire begin(String target) {
    return connect().send(Wire.request("GET " + target));
  }

  int state(String url) {
    return (int) metric("weir_server_state", "server=" + url);
  }
}
