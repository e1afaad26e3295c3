package dev.weir.bench;

import dev.weir.bench.BenchLimits.MeasuredFeature;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What is asked of a gateway, and by what traffic.
 *
 * @param flood whether the key's limit refuses nearly everything; if not, none refuses anything
 * @param keys how many there are; more than {@link #KEYS} are drawn at random, and all stay live
 * @param routes Weir's routes, over which the requests are spread
 * @param browser whether requests carry as many headers as a browser's
 */
record Workload(
    boolean flood,
    BenchLimits rules,
    int keys,
    int routes,
    int bodyBytes,
    boolean browser,
    int connections,
    boolean keepAlive,
    ClientProtocol protocol) {

  /** What callers speak. The backend always gets plain HTTP/1.1. */
  enum ClientProtocol {
    PLAIN,
    TLS,
    /** Over TLS. */
    HTTP2,
    /** Messages through a tunnel. A single request is still a plain one. */
    WEBSOCKET,
    /** Another proxy asks the decision service's {@code /check}. */
    CHECK,
    /** Envoy's call to the decision service. A single request is still a {@code /check}. */
    RATE_LIMIT_CALL
  }

  static final int KEYS = 1000;
  static final int SMALL_BODY = 70;

  /** Each takes two of a gateway's descriptors, so these fit under a limit of 20,000. */
  static final int MOST_CONNECTIONS = 9600;

  static final Workload PROXY =
      new Workload(
          false,
          BenchLimits.TOKEN_BUCKETS,
          KEYS,
          1,
          SMALL_BODY,
          false,
          64,
          true,
          ClientProtocol.PLAIN);
  static final Workload FLOOD =
      new Workload(
          true,
          BenchLimits.TOKEN_BUCKETS,
          KEYS,
          1,
          SMALL_BODY,
          false,
          64,
          true,
          ClientProtocol.PLAIN);

  /** A prime, so that every route is visited, and none right after its neighbour in memory. */
  private static final long ROUTE_STRIDE = 7919;

  private static final String FORWARDED =
      """
      X-Forwarded-Method: GET
      X-Forwarded-Uri: %s
      X-Forwarded-Host: shop.example
      X-Forwarded-For: 192.0.2.1
      """
          .replace("\n", "\r\n");

  private static final String BROWSER_HEADERS =
      """
      User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) \
      Chrome/140.0.0.0 Safari/537.36
      Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8
      Accept-Encoding: gzip, deflate, br, zstd
      Accept-Language: en-GB,en;q=0.9,de;q=0.8
      Referer: https://shop.example/catalogue/shoes?page=2&sort=price
      Sec-Ch-Ua: "Chromium";v="140", "Not=A?Brand";v="24"
      Sec-Ch-Ua-Mobile: ?0
      Sec-Ch-Ua-Platform: "Linux"
      Sec-Fetch-Dest: empty
      Sec-Fetch-Mode: cors
      Sec-Fetch-Site: same-origin
      Cookie: theme=dark; consent=essential; session=%s
      """
          .formatted("0123456789abcdef".repeat(20))
          .replace("\n", "\r\n");

  Workload under(BenchLimits rules) {
    return new Workload(
        flood, rules, keys, routes, bodyBytes, browser, connections, keepAlive, protocol);
  }

  Workload withKeys(int keys) {
    return new Workload(
        flood, rules, keys, routes, bodyBytes, browser, connections, keepAlive, protocol);
  }

  Workload withRoutes(int routes) {
    return new Workload(
        flood, rules, keys, routes, bodyBytes, browser, connections, keepAlive, protocol);
  }

  Workload withBody(int bodyBytes) {
    return new Workload(
        flood, rules, keys, routes, bodyBytes, browser, connections, keepAlive, protocol);
  }

  Workload fromBrowsers() {
    return new Workload(
        flood, rules, keys, routes, bodyBytes, true, connections, keepAlive, protocol);
  }

  Workload withConnections(int connections, boolean keepAlive) {
    return new Workload(
        flood, rules, keys, routes, bodyBytes, browser, connections, keepAlive, protocol);
  }

  Workload over(ClientProtocol protocol) {
    return new Workload(
        flood, rules, keys, routes, bodyBytes, browser, connections, keepAlive, protocol);
  }

  boolean hasManyKeys() {
    return keys > KEYS;
  }

  boolean isSecure() {
    return protocol == ClientProtocol.TLS || protocol == ClientProtocol.HTTP2;
  }

  boolean isDecision() {
    return protocol == ClientProtocol.CHECK || protocol == ClientProtocol.RATE_LIMIT_CALL;
  }

  int expectedStatus() {
    return flood ? 429 : 200;
  }

  /** The backend reads the size of its answer from the path. */
  String path(int turn) {
    int place = rules.feature() == MeasuredFeature.TEN_BUSY ? turn % 10 : turn;
    String kind = rules.feature() == MeasuredFeature.CACHE_HIT ? "/public/" : "/bytes/";
    return "/r" + place * ROUTE_STRIDE % routes + kind + bodyBytes;
  }

  /** The requests that are sent in turn: enough to visit every route. */
  Stream<String> requests() {
    return IntStream.range(0, Math.max(KEYS, routes)).mapToObj(this::request);
  }

  String request(int turn) {
    int key = turn % KEYS;
    String body =
        rules.feature() == MeasuredFeature.BODY_KEY
            ? "{\"password\":\"correct horse battery\",\"user\":\"key-" + key + "\"}"
            : "";
    return (body.isEmpty() ? "GET " : "POST ")
        + (isDecision() ? "/check" : path(turn))
        + " HTTP/1.1\r\nHost: shop.example\r\n"
        + (isDecision() ? FORWARDED.formatted(path(turn)) : "")
        + keyHeaders(key, body)
        + (rules.feature() == MeasuredFeature.GZIP ? "Accept-Encoding: gzip\r\n" : "")
        + (browser ? BROWSER_HEADERS : "")
        + (keepAlive ? "" : "Connection: close\r\n")
        + "\r\n"
        + body;
  }

  private String keyHeaders(int key, String body) {
    return switch (rules.feature()) {
      case CLAIM -> "Authorization: Bearer " + TokenIssuer.of(key) + "\r\n";
      case JWT_AUTH ->
          "X-Key: key-" + key + "\r\nAuthorization: Bearer " + TokenIssuer.of(key) + "\r\n";
      case BASIC_AUTH -> "X-Key: key-" + key + "\r\n" + AccessFiles.basicHeader(key);
      case BODY_KEY ->
          "Content-Type: application/json\r\nContent-Length: " + body.length() + "\r\n";
      default -> "X-Key: key-" + key + "\r\n";
    };
  }
}
