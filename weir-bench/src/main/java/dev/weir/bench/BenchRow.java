package dev.weir.bench;

import dev.weir.bench.BenchLimits.MeasuredFeature;
import dev.weir.bench.Workload.ClientProtocol;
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
enum BenchRow {
  PROXY("Proxying under three token buckets"),
  REFUSE("Refusing a flood"),
  ALGORITHMS("Each algorithm beside the token bucket"),
  ROUTES("Many routes beside few"),
  KEYS("Many live keys beside few, drawn at random"),
  BODIES("Larger answers"),
  HEADERS("A browser's headers"),
  COMPRESSION("JSON compressed with gzip, both at level 4"),
  CACHE_HIT("A fresh response from the cache"),
  ACCESS("Authentication and deny lists"),
  CONNECTIONS("New connections, and many of them"),
  WEBSOCKET("A small WebSocket message and its echo, as one request"),
  TLS("HTTP/1.1 over TLS 1.3, kept alive"),
  HANDSHAKES("A full TLS 1.3 handshake for each request"),
  HTTP2("HTTP/2 over TLS 1.3, " + H2load.STREAMS + " streams on each connection"),
  SHARED("Proxying under limits shared through Redis, with busy keys"),
  SHARED_EXACT("Proxying under one limit, with every request decided in Redis"),
  SHARED_LATENCY("Latency at a fixed arrival rate, under limits shared through Redis"),
  REDIS_CAPACITY("What one core of Redis carries"),
  SHARED_ERROR("The error of a leased bucket, over two gateways"),
  FEATURES("Each feature beside the plain proxy"),
  TELEMETRY("Traces with the dashboard open, and logs, beside the plain proxy"),
  ADAPTIVE("Proxying under an adaptive concurrency limit"),
  OVERLOAD("An adaptive limit before backends that are overloaded"),
  DECISIONS("The decision service: /check, and Envoy's call"),
  LATENCY("Latency at a fixed arrival rate"),
  START("Time to the first answer, and memory after load");

  /** The peers put every request to Redis, whatever the limit. */
  private static final Workload PEERS_SHARED = Workload.PROXY.under(BenchLimits.SMALL_BUCKET);

  private static final BenchEntry LUA = new BenchEntry(NginxLuaContender.PEER, "", PEERS_SHARED);
  private static final BenchEntry SPRING =
      new BenchEntry(SpringGatewayContender.PEER, "", PEERS_SHARED);
  private static final BenchEntry LEASING =
      onEpoll("60000/min", Workload.PROXY.under(BenchLimits.BUSY));
  private static final BenchEntry EXACT_BUCKET = onEpoll("a bucket of 199", PEERS_SHARED);

  /** So many that none of them reaches its hundred in a minute. */
  private static final int MANY_CLIENTS = 100_000;

  private final String title;

  BenchRow(String title) {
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
      case LATENCY, SHARED_LATENCY -> new LatencyTrial();
      case START -> new StartTrial();
      default -> CostTrial.LOCAL;
    };
  }

  List<List<BenchEntry>> comparisons() {
    Workload work = Workload.PROXY;
    return switch (this) {
      case PROXY -> List.of(everyone(work));
      case REFUSE -> List.of(everyone(Workload.FLOOD));
      case ALGORITHMS ->
          List.of(
              List.of(
                  counting("token-bucket", BenchLimits.TOKEN_BUCKETS.counting()),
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
      case CACHE_HIT -> {
        Workload cached = work.under(work.rules().with(MeasuredFeature.CACHE_HIT));
        yield List.of(
            besideNginx("70 bytes", cached), besideNginx("10 kB", cached.withBody(10_000)));
      }
      case ACCESS -> access(work);
      case COMPRESSION -> compressed(work);
      case HEADERS -> List.of(besideNginx("", work.fromBrowsers()));
      case CONNECTIONS -> connections(work);
      case WEBSOCKET -> List.of(besideNginx("", work.over(ClientProtocol.WEBSOCKET)));
      case TLS -> List.of(everyone(work.over(ClientProtocol.TLS)));
      case HANDSHAKES ->
          List.of(everyone(work.over(ClientProtocol.TLS).withConnections(64, false)));
      case HTTP2 ->
          List.of(
              everyone(work.over(ClientProtocol.HTTP2).withConnections(64 / H2load.STREAMS, true)));
      case SHARED ->
          List.of(
              List.of(
                  LUA,
                  SPRING,
                  LEASING,
                  onEpoll(
                      "with a day quota and a total",
                      work.under(BenchLimits.BUSY.with(MeasuredFeature.QUOTAS))),
                  new BenchEntry(WeirContender.BEST, LEASING.variant(), LEASING.work())));
      case SHARED_EXACT -> List.of(everyRequestInRedis(work));
      case SHARED_LATENCY -> List.of(List.of(LUA, LEASING, EXACT_BUCKET));
      case REDIS_CAPACITY -> List.of(List.of(EXACT_BUCKET, LEASING));
      case SHARED_ERROR -> {
        BenchLimits rules = BenchLimits.leased(ErrorTrial.BURST);
        yield List.of(
            List.of(new BenchEntry(WeirContender.BEST, rules.counting(), work.under(rules))));
      }
      case FEATURES -> List.of(features());
      case TELEMETRY ->
          List.of(
              List.of(
                  feature("plain", MeasuredFeature.NONE),
                  feature("1% traced, dashboard open", MeasuredFeature.TRACED),
                  feature("access and decision logs", MeasuredFeature.LOGGED)));
      case ADAPTIVE ->
          List.of(
              List.of(
                  new BenchEntry(NginxContender.PEER, "", work),
                  feature("plain", MeasuredFeature.NONE),
                  feature("concurrency: adaptive", MeasuredFeature.ADAPTIVE)));
      case OVERLOAD -> List.of(List.of(feature("", MeasuredFeature.ADAPTIVE)));
      case DECISIONS -> List.of(decisions(work));
      case LATENCY -> List.of(besideNginx("", work));
      case START ->
          List.of(
              List.of(
                  new BenchEntry(NginxContender.PEER, "", work),
                  SPRING,
                  new BenchEntry(WeirContender.BEST, "", work),
                  new BenchEntry(WeirContender.BEST, "with Redis", LEASING.work())));
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static List<List<BenchEntry>> compressed(Workload work) {
    Workload gzip = work.under(work.rules().with(MeasuredFeature.GZIP));
    return Stream.of(10, 100).map(kb -> besideNginx(kb + " kB", gzip.withBody(kb * 1000))).toList();
  }

  private static List<BenchEntry> features() {
    return List.of(
        feature("plain", MeasuredFeature.NONE),
        feature("a JWT claim as key", MeasuredFeature.CLAIM),
        feature("a key from a POST's body", MeasuredFeature.BODY_KEY),
        feature("a cost settled from JSON", MeasuredFeature.SETTLED_COST),
        feature("the cache recording", MeasuredFeature.CACHE),
        feature("abuse watching", MeasuredFeature.ABUSE));
  }

  private static List<BenchEntry> everyone(Workload work) {
    return Stream.of(
            NginxContender.PEER, HaproxyContender.PEER, WeirContender.BEST, WeirContender.EPOLL)
        .map(contender -> new BenchEntry(contender, "", work))
        .toList();
  }

  private static List<BenchEntry> besideNginx(String variant, Workload work) {
    return List.of(
        new BenchEntry(NginxContender.PEER, variant, work),
        new BenchEntry(WeirContender.BEST, variant, work));
  }

  private static List<List<BenchEntry>> access(Workload work) {
    return List.of(
        besideNginx("basic", work.under(work.rules().with(MeasuredFeature.BASIC_AUTH))),
        List.of(
            feature("plain", MeasuredFeature.NONE),
            feature("a JWT required", MeasuredFeature.JWT_AUTH),
            feature("10 networks denied", MeasuredFeature.DENY_TEN),
            feature("1,000,000 denied", MeasuredFeature.DENY_MILLION)));
  }

  private static List<BenchEntry> everyRequestInRedis(Workload work) {
    Workload many = work.under(BenchLimits.QUIET).withKeys(MANY_CLIENTS);
    return List.of(
        new BenchEntry(NginxLuaContender.PEER, "", many),
        onEpoll("100/min", many),
        new BenchEntry(WeirContender.BEST, "100/min", many),
        EXACT_BUCKET);
  }

  private static List<List<BenchEntry>> routes(Workload work) {
    Workload regexes = work.under(work.rules().with(MeasuredFeature.REGEX));
    Workload tenBusy = work.under(work.rules().with(MeasuredFeature.TEN_BUSY)).withRoutes(10_000);
    List<BenchEntry> patterns = new ArrayList<>(growing("routes", work::withRoutes, 10, 10_000));
    patterns.add(new BenchEntry(WeirContender.BEST, "10,000 routes, 10 in use", tenBusy));
    return List.of(patterns, growing("regex routes", regexes::withRoutes, 10, 10_000));
  }

  private static List<List<BenchEntry>> connections(Workload work) {
    int most = Workload.MOST_CONNECTIONS;
    return List.of(
        besideNginx("one request on each", work.withConnections(64, false)),
        besideNginx("64 kept alive", work),
        besideNginx("640 kept alive", work.withConnections(640, true)),
        besideNginx("%,d kept alive".formatted(most), work.withConnections(most, true)));
  }

  private static List<BenchEntry> growing(
      String things, IntFunction<Workload> work, int... counts) {
    return IntStream.of(counts)
        .mapToObj(
            n -> new BenchEntry(WeirContender.BEST, "%,d %s".formatted(n, things), work.apply(n)))
        .toList();
  }

  private static List<BenchEntry> decisions(Workload work) {
    Workload calls =
        work.over(ClientProtocol.RATE_LIMIT_CALL).withConnections(64 / H2load.STREAMS, true);
    return List.of(
        new BenchEntry(WeirContender.BEST, "/check", work.over(ClientProtocol.CHECK)),
        new BenchEntry(WeirContender.BEST, "ShouldRateLimit", calls));
  }

  private static BenchEntry onEpoll(String variant, Workload work) {
    return new BenchEntry(WeirContender.EPOLL, variant, work);
  }

  private static BenchEntry feature(String variant, MeasuredFeature feature) {
    return new BenchEntry(
        WeirContender.BEST, variant, Workload.PROXY.under(BenchLimits.TOKEN_BUCKETS.with(feature)));
  }

  private static BenchEntry counting(String variant, String counting) {
    return new BenchEntry(
        WeirContender.BEST, variant, Workload.PROXY.under(BenchLimits.local(counting)));
  }
}
