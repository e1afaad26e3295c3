package dev.weir.bench;

import dev.weir.bench.Rules.Feature;
import dev.weir.bench.Workload.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the benchmark compares. A row is one or more comparisons; the entries of a comparison take
 * turns, and their ratios are to the first of them, or to the peer that a column names.
 */
enum Row {
  PROXY("Proxying under three token buckets"),
  REFUSE("Refusing a flood"),
  ALGORITHMS("Each algorithm beside the token bucket"),
  ROUTES("Many routes beside few"),
  KEYS("Many live keys beside few, drawn at random"),
  BODIES("Larger answers"),
  HEADERS("A browser's headers"),
  CONNECTIONS("New connections, and many of them"),
  WEBSOCKET("A small WebSocket message and its echo, as one request"),
  TLS("HTTP/1.1 over TLS 1.3, kept alive"),
  HANDSHAKES("A full TLS 1.3 handshake for each request"),
  HTTP2("HTTP/2 over TLS 1.3, " + H2load.STREAMS + " streams on each connection"),
  SHARED("Proxying under one token bucket shared through Redis, with busy keys"),
  SHARED_EXACT("Proxying under one limit, with every request decided in Redis"),
  REDIS_CAPACITY("What one core of Redis carries"),
  SHARED_ERROR("The error of a leased bucket, over two gateways"),
  FEATURES("Each feature beside the plain proxy"),
  TELEMETRY("Traces with the dashboard open, and logs, beside the plain proxy"),
  ADAPTIVE("Proxying under an adaptive concurrency limit"),
  OVERLOAD("An adaptive limit before backends that are overloaded"),
  DECISIONS("The decision service: /check, and Envoy's call"),
  LATENCY("Latency at a fixed arrival rate"),
  START("Time to the first answer, and memory after load");

  /** The peers put every request to Redis, whatever the burst. */
  private static final Workload PEERS_SHARED =
      Workload.PROXY.under(Rules.exact("burst: " + Rules.LARGE_BURST));

  private static final Entry LUA = new Entry(NginxLua.PEER, "", PEERS_SHARED);
  private static final Entry SPRING = new Entry(SpringGateway.PEER, "", PEERS_SHARED);
  private static final Entry LEASING =
      new Entry(Weir.BEST, "leased", Workload.PROXY.under(Rules.leased(Rules.LARGE_BURST)));

  /** Weir leases no burst under 200. */
  private static final Entry EXACT_BUCKET = exact("token-bucket", "burst: 199");

  private final String title;

  Row(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }

  Trial trial() {
    return switch (this) {
      case SHARED, SHARED_EXACT -> CostTrial.SHARED;
      case REDIS_CAPACITY -> new CapacityTrial();
      case SHARED_ERROR -> new ErrorTrial();
      case OVERLOAD -> new OverloadTrial();
      case LATENCY -> new LatencyTrial();
      case START -> new StartTrial();
      default -> CostTrial.LOCAL;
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
                  counting("token-bucket", Rules.TOKEN_BUCKETS.counting()),
                  counting("sliding-window", "rate: 1000000/s, algorithm: sliding-window"),
                  counting("fixed-window", "rate: 1000000/s, algorithm: fixed-window"),
                  counting("leaky-bucket", "rate: 1000000/s, algorithm: leaky-bucket, wait: 1s"),
                  counting("in-flight", "in_flight: 1000000")));
      case ROUTES -> routes(work);
      case KEYS -> List.of(growing("keys", work::withKeys, 10_000, 100_000, 1_000_000));
      case BODIES ->
          Stream.of(10, 100, 1000)
              .map(kb -> besideNginx(kb + " kB", work.withBody(kb * 1000)))
              .toList();
      case HEADERS -> List.of(besideNginx("", work.fromBrowsers()));
      case CONNECTIONS -> connections(work);
      case WEBSOCKET -> List.of(besideNginx("", work.over(Protocol.WEBSOCKET)));
      case TLS -> List.of(everyone(work.over(Protocol.TLS)));
      case HANDSHAKES -> List.of(everyone(work.over(Protocol.TLS).withConnections(64, false)));
      case HTTP2 ->
          List.of(everyone(work.over(Protocol.HTTP2).withConnections(64 / H2load.STREAMS, true)));
      case SHARED ->
          List.of(List.of(LUA, SPRING, LEASING, new Entry(Weir.EPOLL, "leased", LEASING.work())));
      case SHARED_EXACT ->
          List.of(
              List.of(
                  LUA,
                  SPRING,
                  EXACT_BUCKET,
                  exact("sliding-window", "algorithm: sliding-window"),
                  exact("fixed-window", "algorithm: fixed-window")));
      case REDIS_CAPACITY -> List.of(List.of(EXACT_BUCKET, LEASING));
      case SHARED_ERROR -> {
        Rules rules = Rules.leased(ErrorTrial.BURST);
        yield List.of(List.of(new Entry(Weir.BEST, rules.counting(), work.under(rules))));
      }
      case FEATURES ->
          List.of(
              List.of(
                  feature("plain", Feature.NONE),
                  feature("a JWT claim as key", Feature.CLAIM),
                  feature("a key from a POST's body", Feature.BODY_KEY),
                  feature("a cost settled from JSON", Feature.SETTLED_COST),
                  feature("the cache recording", Feature.CACHE),
                  feature("abuse watching", Feature.ABUSE)));
      case TELEMETRY ->
          List.of(
              List.of(
                  feature("plain", Feature.NONE),
                  feature("1% traced, dashboard open", Feature.TRACED),
                  feature("access and decision logs", Feature.LOGGED)));
      case ADAPTIVE ->
          List.of(
              List.of(
                  new Entry(Nginx.PEER, "", work),
                  feature("plain", Feature.NONE),
                  feature("concurrency: adaptive", Feature.ADAPTIVE)));
      case OVERLOAD -> List.of(List.of(feature("", Feature.ADAPTIVE)));
      case DECISIONS -> List.of(decisions(work));
      case LATENCY -> List.of(besideNginx("", work));
      case START ->
          List.of(
              List.of(
                  new Entry(Nginx.PEER, "", work),
                  SPRING,
                  new Entry(Weir.BEST, "", work),
                  LEASING));
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static List<Entry> everyone(Workload work) {
    return Stream.of(Nginx.PEER, Haproxy.PEER, Weir.BEST, Weir.EPOLL)
        .map(contender -> new Entry(contender, "", work))
        .toList();
  }

  private static List<Entry> besideNginx(String variant, Workload work) {
    return List.of(new Entry(Nginx.PEER, variant, work), new Entry(Weir.BEST, variant, work));
  }

  private static List<List<Entry>> routes(Workload work) {
    Workload regexes = work.under(work.rules().with(Feature.REGEX));
    Workload tenBusy = work.under(work.rules().with(Feature.TEN_BUSY)).withRoutes(10_000);
    List<Entry> patterns = new ArrayList<>(growing("routes", work::withRoutes, 10, 10_000));
    patterns.add(new Entry(Weir.BEST, "10,000 routes, 10 in use", tenBusy));
    return List.of(patterns, growing("regex routes", regexes::withRoutes, 10, 10_000));
  }

  private static List<List<Entry>> connections(Workload work) {
    int most = Workload.MOST_CONNECTIONS;
    return List.of(
        besideNginx("one request on each", work.withConnections(64, false)),
        besideNginx("64 kept alive", work),
        besideNginx("640 kept alive", work.withConnections(640, true)),
        besideNginx("%,d kept alive".formatted(most), work.withConnections(most, true)));
  }

  private static List<Entry> growing(String things, IntFunction<Workload> work, int... counts) {
    return IntStream.of(counts)
        .mapToObj(n -> new Entry(Weir.BEST, "%,d %s".formatted(n, things), work.apply(n)))
        .toList();
  }

  private static List<Entry> decisions(Workload work) {
    Workload calls = work.over(Protocol.RATE_LIMIT_CALL).withConnections(64 / H2load.STREAMS, true);
    return List.of(
        new Entry(Weir.BEST, "/check", work.over(Protocol.CHECK)),
        new Entry(Weir.BEST, "ShouldRateLimit", calls));
  }

  private static Entry exact(String algorithm, String shape) {
    return new Entry(Weir.BEST, "exact " + algorithm, Workload.PROXY.under(Rules.exact(shape)));
  }

  private static Entry feature(String variant, Feature feature) {
    return new Entry(Weir.BEST, variant, Workload.PROXY.under(Rules.TOKEN_BUCKETS.with(feature)));
  }

  private static Entry counting(String variant, String counting) {
    return new Entry(Weir.BEST, variant, Workload.PROXY.under(Rules.local(counting)));
  }
}
