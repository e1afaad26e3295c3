package dev.weir.bench;

import dev.weir.bench.BenchLimits.MeasuredFeature;
import java.nio.file.Path;
import java.util.List;

/**
 * Weir as its launcher starts it. It also runs a breaker, its metrics and its headers. It waits as
 * long as nginx to connect, since thousands of connections at once overflow the backend's backlog.
 */
record WeirContender(String name, String transport) implements Contender {
  static final WeirContender BEST = new WeirContender("weir", "auto");
  static final WeirContender EPOLL = new WeirContender("weir-epoll", "epoll");

  private static final String QUOTAS =
      """
        quota: { per: 'header:X-Key', rate: 1000000/day }
        total: { rate: 200000/s }
      """;

  @Override
  public int warmUpSeconds(int forJvm) {
    return forJvm;
  }

  @Override
  public String configuration(Workload work, GatewayPorts ports) {
    MeasuredFeature feature = work.rules().feature();
    StringBuilder policy =
        new StringBuilder(
            """
            %s"127.0.0.1:%d"%s }
            threads: 1
            transport: %s
            admin: %s
            upstreams:
              backend: { servers: ["http://127.0.0.1:%d"], timeouts: { connect: 60s }%s }
            """
                .formatted(
                    work.isDecision()
                        ? "listen: 127.0.0.1:0\ndecision_service: { listen: "
                        : "listen: { address: ",
                    ports.gateway(),
                    work.isSecure() ? ", tls: { cert: " + BenchTls.FILE + " }" : "",
                    transport,
                    feature.isObserved() ? "{ listen: %d }".formatted(ports.admin()) : "false",
                    ports.backend(),
                    feature == MeasuredFeature.ADAPTIVE ? ", concurrency: adaptive" : ""));
    if (feature == MeasuredFeature.TRACED) {
      policy.append(
          "tracing: { otlp: 'http://127.0.0.1:%d', sample: 1%% }\n".formatted(ports.backend()));
    } else if (feature == MeasuredFeature.LOGGED) {
      policy.append(
          "access_log: " + TelemetryWatcher.ACCESS_LOG + "\ndecision_log: decisions.log\n");
    }
    if (feature == MeasuredFeature.GZIP) {
      policy.append("compress: true\n");
    }
    if (feature == MeasuredFeature.ABUSE) {
      // Flags last a moment, so that nearly every request takes the dearer way, to the detector.
      policy.append("clients: { from: 'header:X-Key' }\nabuse: { for: 1ms }\n");
    }
    policy.append(AccessFiles.policy(feature));
    if (feature == MeasuredFeature.CLAIM || feature == MeasuredFeature.JWT_AUTH) {
      policy.append(
          "jwt: { jwks: 'http://127.0.0.1:%d/%s', issuer: '%s', audience: %s }\n"
              .formatted(
                  ports.backend(), TokenIssuer.FILE, TokenIssuer.ISSUER, TokenIssuer.AUDIENCE));
    }
    policy.append(limits(work, ports)).append("routes:\n");
    String cache =
        switch (feature) {
          case CACHE -> ", fallback: [{ cache: { max_age: 1h } }]";
          case CACHE_HIT -> ", cache: true";
          default -> "";
        };
    String match =
        feature == MeasuredFeature.REGEX ? "regex: '/r%d/bytes/(?<size>\\d+)'" : "path: /r%d/**";
    for (int route = 0; route < work.routes(); route++) {
      policy.append(
          "  r%d: { %s, to: backend, breaker: {}%s }\n"
              .formatted(route, match.formatted(route), cache));
    }
    if (work.protocol() == Workload.ClientProtocol.WEBSOCKET) {
      policy.append(
          "  echo: { path: %s, to: 'http://127.0.0.1:%d', breaker: {} }\n"
              .formatted(WebSocketEcho.PATH, ports.echo()));
    }
    return policy.toString();
  }

  @Override
  public List<String> command(Path configuration) {
    return List.of(System.getProperty("weir.launcher"), "run", configuration.toString());
  }

  /**
   * Without its store Weir must refuse, which fails the run, and not count alone, which is quick.
   */
  private static String limits(Workload work, GatewayPorts ports) {
    BenchLimits rules = work.rules();
    String key = "key: { %s, %s }".formatted(keyed(rules.feature()), keyCounting(work));
    if (rules.isShared()) {
      return """
      store: { redis: "redis://127.0.0.1:%d", timeout: 5s, on_failure: refuse }
      limits:
        %s
      %s"""
          .formatted(ports.redis(), key, rules.feature() == MeasuredFeature.QUOTAS ? QUOTAS : "");
    }
    return """
    limits:
      total: { %1$s }
      address: { per: ip, %1$s }
      %2$s
    """
        .formatted(rules.counting(), key);
  }

  /** A bucket that has filled is forgotten, so many keys need a slow one to stay. */
  private static String keyCounting(Workload work) {
    if (work.hasManyKeys() && !work.rules().isShared()) {
      return "rate: 1/h, burst: 10000, algorithm: token-bucket";
    }
    return work.flood() ? "rate: 1/min, algorithm: token-bucket" : work.rules().counting();
  }

  /**
   * A feature that does not work causes refusals, and so fails the run: a key must be found, and a
   * reserve that is never settled lets each key through only ten times a second.
   */
  private static String keyed(MeasuredFeature feature) {
    return switch (feature) {
      case NONE, REGEX, TEN_BUSY, QUOTAS, CACHE, CACHE_HIT, ABUSE, ADAPTIVE, GZIP, TRACED, LOGGED ->
          "per: 'header:X-Key'";
      case BASIC_AUTH, JWT_AUTH, DENY_TEN, DENY_MILLION -> "per: 'header:X-Key'";
      case CLAIM -> "per: 'claim:sub', missing: refuse";
      case BODY_KEY -> "per: 'body:/user', missing: refuse";
      case SETTLED_COST ->
          "per: 'header:X-Key', cost: { reserve: 100000, settle: 'json:/usage/total_tokens' }";
    };
  }
}
