package dev.weir.bench;

import dev.weir.bench.Workload.Protocol;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What the benchmark compares. A row is one or more comparisons; the entries of a comparison take
 * turns, and their ratios are to the first of them.
 */
enum Row {
  PROXY("Proxying under three token buckets"),
  REFUSE("Refusing a flood"),
  ALGORITHMS("Each algorithm beside the token bucket"),
  ROUTES("Many routes beside few"),
  BODIES("Larger answers"),
  HEADERS("A browser's headers"),
  CONNECTIONS("New connections, and many of them"),
  TLS("HTTP/1.1 over TLS 1.3, kept alive"),
  HANDSHAKES("A full TLS 1.3 handshake for each request"),
  HTTP2("HTTP/2 over TLS 1.3, " + H2load.STREAMS + " streams on each connection"),
  LATENCY("Latency at a fixed arrival rate"),
  START("Time to the first answer, and memory after load");

  private final String title;

  Row(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  Trial trial() {
    return switch (this) {
      case LATENCY -> new LatencyTrial();
      case START -> new StartTrial();
      default -> new CostTrial();
    };
  }

  List<List<Entry>> comparisons() {
    Workload work = Workload.PROXY;
    return switch (this) {
      case PROXY -> List.of(everyone(work));
      case REFUSE -> List.of(everyone(Workload.FLOOD));
      case ALGORITHMS ->
          List.of(
              List.of(
                  counting("token-bucket", Workload.TOKEN_BUCKET),
                  counting("sliding-window", "rate: 1000000/s, algorithm: sliding-window"),
                  counting("fixed-window", "rate: 1000000/s, algorithm: fixed-window"),
                  counting("leaky-bucket", "rate: 1000000/s, algorithm: leaky-bucket, wait: 1s"),
                  counting("in-flight", "in_flight: 1000000")));
      case ROUTES ->
          List.of(
              List.of(
                  new Entry(Weir.BEST, "10 routes", work.withRoutes(10)),
                  new Entry(Weir.BEST, "10,000 routes", work.withRoutes(10_000))));
      case BODIES ->
          Stream.of(1, 10, 100, 1000)
              .map(kb -> besideNginx(kb + " kB", work.withBody(kb * 1000)))
              .toList();
      case HEADERS -> List.of(besideNginx("", work.fromBrowsers()));
      case CONNECTIONS ->
          List.of(
              besideNginx("one request on each", work.withConnections(64, false)),
              besideNginx("64 kept alive", work),
              besideNginx("640 kept alive", work.withConnections(640, true)));
      case TLS -> List.of(everyone(work.over(Protocol.TLS)));
      case HANDSHAKES -> List.of(everyone(work.over(Protocol.TLS).withConnections(64, false)));
      case HTTP2 ->
          List.of(everyone(work.over(Protocol.HTTP2).withConnections(64 / H2load.STREAMS, true)));
      case LATENCY, START -> List.of(besideNginx("", work));
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static List<Entry> everyone(Workload work) {
    return Stream.of(Nginx.PEER, Haproxy.PEER, Weir.BEST, Weir.EPOLL)
        .map(contender -> new Entry(contender, "", work))
        .toList();
  }

  private static List<Entry> besideNginx(String variant, Workload work) {
    return List.of(new Entry(Nginx.PEER, variant, work), new Entry(Weir.BEST, variant, work));
  }

  private static Entry counting(String variant, String counting) {
    return new Entry(Weir.BEST, variant, Workload.PROXY.withCounting(counting));
  }
}
