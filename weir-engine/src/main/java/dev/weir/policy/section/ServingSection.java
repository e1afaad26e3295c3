package dev.weir.policy.section;

import dev.weir.policy.Serving;
import dev.weir.policy.Serving.Endpoint;
import dev.weir.policy.Serving.HeaderStyle;
import dev.weir.policy.Serving.Transport;
import dev.weir.policy.Tls;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Endpoints;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.value.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The top-level keys that only a server reads. */
final class ServingSection {
  private static final Field<Endpoint> ADDRESS =
      Field.of(
              "address",
              Endpoints.PUBLIC,
              "`8080` for every interface, `127.0.0.1:8080` or `\"[::1]:8080\"`. Port 0 takes any free port.")
          .required()
          .mistakenFor("port", "host");
  private static final Field<List<Tls.Pair>> TLS =
      Field.of(
              "tls",
              TlsSection.SERVER,
              "Serves [HTTPS](tls.md). Of several certificates, a caller gets the one that holds the name it asks for, or else the first.")
          .mistakenFor("ssl", "https");
  private static final Field<Boolean> PROXY_PROTOCOL =
      Field.of(
              "proxy_protocol",
              ScalarType.BOOLEAN,
              "Every connection starts with a [PROXY header](tls.md#the-proxy-protocol), which names the caller.")
          .orElse("false");
  private static final Section LISTENER =
      new Section(
          "listener",
          "a listener",
          "One address that callers connect to.",
          List.of(ADDRESS, TLS, PROXY_PROTOCOL));
  private static final Field<List<Values>> LISTEN =
      Field.of(
              "listen",
              LISTENER.orFirstValue().oneOrMore(),
              "Where callers connect. With a `decision_service` and no `to` or `respond`, the default is nowhere.")
          .orElse("8080")
          .mistakenFor("port", "bind", "listeners");

  private static final Field<Endpoint> ADMIN_LISTEN =
      Field.of("listen", Endpoints.PRIVATE, "Its address. A port alone means `127.0.0.1`.")
          .orElse("127.0.0.1:9901")
          .mistakenFor("port", "address");
  private static final Field<String> TOKEN =
      Field.of(
          "token",
          Secrets.TOKEN,
          "The Bearer token. On any interface but loopback it guards everything except `/healthz`, `/readyz` and `/metrics`.");
  private static final Field<Values> ADMIN =
      Field.of(
              "admin",
              new Section(
                      "admin",
                      "'admin'",
                      "The port for health checks and metrics.",
                      List.of(ADMIN_LISTEN, TOKEN))
                  .orSwitch(),
              "The admin port; `false` opens none.")
          .orElse("true");

  private static final Field<Duration> DELAY =
      Field.of("delay", Durations.OR_ZERO, "How long to keep serving while `/readyz` fails.")
          .orElse("0s");
  private static final Field<Duration> DRAIN =
      Field.of("drain", Durations.OR_ZERO, "How long requests in flight then have to finish.")
          .orElse("20s");
  private static final Field<Values> SHUTDOWN =
      Field.of(
              "shutdown",
              new Section("shutdown", "'shutdown'", "What follows SIGTERM.", List.of(DELAY, DRAIN)),
              "How Weir stops.")
          .orEmpty();

  private static final Field<Duration> HEADERS =
      Field.of(
              "headers",
              Durations.POSITIVE,
              "From a request's first byte to the end of its headers.")
          .orElse("10s");
  private static final Field<Duration> IDLE =
      Field.of("idle", Durations.POSITIVE, "Silence within a body, either way.").orElse("60s");
  private static final Field<Duration> KEEP_ALIVE =
      Field.of("keep_alive", Durations.POSITIVE, "Between requests on one connection.")
          .orElse("75s");
  private static final Field<Values> TIMEOUTS =
      Field.of(
              "timeouts",
              new Section(
                  "caller timeouts",
                  "the top level's 'timeouts'",
                  "How long a caller may take.",
                  List.of(HEADERS, IDLE, KEEP_ALIVE)),
              "Timeouts for callers. Each upstream has its own.")
          .orEmpty();

  private static final Field<Integer> THREADS =
      Field.of(
              "threads",
              Numbers.smallCount(1, 1024),
              "Event loops. The default is one for each core.")
          .mistakenFor("workers");
  private static final Field<Transport> TRANSPORT =
      Field.of(
              "transport",
              ScalarType.choice(
                  List.of("auto", "io_uring", "epoll", "nio"),
                  List.of(Transport.AUTO, Transport.IO_URING, Transport.EPOLL, Transport.NIO)),
              "How sockets are driven. `auto` takes the first of the others that the system allows.")
          .orElse("auto");
  static final Field<Long> MAX_BODY =
      Field.of(
              "max_body",
              Numbers.size("0B", "1024TB"),
              "The largest request body; a larger one gets 413. A route's goes before its group's, and that before the top level's.")
          .mistakenFor("client_max_body_size", "max_body_size");
  private static final Field<Long> TOP_MAX_BODY = MAX_BODY.orElse("100MB");
  private static final Field<Long> MAX_HEADERS =
      Field.of(
              "max_headers",
              Numbers.size("1KB", "16MB"),
              "The most that a request's headers may add up to; more gets 431.")
          .orElse("64KB");
  private static final Field<Integer> MAX_CONNECTIONS =
      Field.of(
              "max_connections",
              Numbers.smallCount(1, 10_000_000),
              "The most connections from callers at once.")
          .orElse("50000");
  private static final Field<Integer> MAX_STREAMS =
      Field.of(
              "max_streams",
              Numbers.smallCount(1, 100_000),
              "The most HTTP/2 streams at once on one connection from a caller.")
          .orElse("256");
  private static final Field<List<HeaderStyle>> RATE_LIMIT_HEADERS =
      Field.of(
              "rate_limit_headers",
              ScalarType.choice(
                      List.of("x-ratelimit", "ietf"),
                      List.of(HeaderStyle.X_RATELIMIT, HeaderStyle.IETF))
                  .zeroOrMore(),
              "The headers that tell callers what is left: `X-RateLimit-*`, the IETF's `RateLimit` and `RateLimit-Policy`, both, or `[]` for none.")
          .orElse("x-ratelimit");
  private static final Field<Path> STATE_DIR =
      Field.of(
          "state_dir",
          TlsSection.FILE,
          "The folder where limits of a day or more are [saved](state.md), to outlive a restart. The default is under `$XDG_STATE_HOME/weir`, one for each policy file.");

  static final List<Field<?>> FIELDS =
      List.of(
          LISTEN,
          ADMIN,
          DecisionSection.SERVICE,
          RATE_LIMIT_HEADERS,
          TOP_MAX_BODY,
          MAX_HEADERS,
          MAX_CONNECTIONS,
          MAX_STREAMS,
          TIMEOUTS,
          SHUTDOWN,
          STATE_DIR,
          THREADS,
          TRANSPORT);

  private ServingSection() {}

  /** Unless some route {@code answers}, a decision service goes without the default listener. */
  static Serving serving(Values top, boolean answers) {
    Map<Integer, List<String>> taken = new HashMap<>();
    List<Serving.Listener> listeners = new ArrayList<>();
    boolean proxies = answers || top.has(LISTEN) || !top.has(DecisionSection.SERVICE);
    for (Values listener : proxies && top.isSure(LISTEN) ? top.get(LISTEN) : List.<Values>of()) {
      Endpoint address = listener.find(ADDRESS);
      if (address != null) {
        Slot slot = listener.slot(ADDRESS);
        if (!take(address, taken)) {
          slot.error(slot.quoted() + " overlaps an earlier address; listen on each only once");
        }
        listeners.add(
            new Serving.Listener(
                address, listener.get(TLS, List.of()), listener.get(PROXY_PROTOCOL)));
      }
    }
    Values shutdown = top.get(SHUTDOWN);
    Values timeouts = top.get(TIMEOUTS);
    Set<HeaderStyle> styles = EnumSet.noneOf(HeaderStyle.class);
    styles.addAll(top.get(RATE_LIMIT_HEADERS));
    return new Serving(
        List.copyOf(listeners),
        top.get(THREADS, 0),
        top.get(TRANSPORT),
        admin(top, taken),
        decisionService(top, taken),
        new Serving.Shutdown(shutdown.get(DELAY), shutdown.get(DRAIN)),
        new Serving.CallerTimeouts(
            timeouts.get(HEADERS), timeouts.get(IDLE), timeouts.get(KEEP_ALIVE)),
        maxBody(top),
        top.get(MAX_HEADERS).intValue(),
        top.get(MAX_CONNECTIONS),
        top.get(MAX_STREAMS),
        Collections.unmodifiableSet(styles),
        top.find(STATE_DIR),
        ObservingSection.observing(top));
  }

  static long maxBody(Values top) {
    return top.get(TOP_MAX_BODY);
  }

  private static Serving.@Nullable Admin admin(Values top, Map<Integer, List<String>> taken) {
    Values admin = top.get(ADMIN);
    if (!admin.isOn()) {
      return null;
    }
    Endpoint address = admin.get(ADMIN_LISTEN);
    boolean explicit = admin.has(ADMIN_LISTEN);
    Slot slot = explicit ? admin.slot(ADMIN_LISTEN) : top.slot(LISTEN);
    if (top.isSure(ADMIN) && admin.isSure(ADMIN_LISTEN) && !take(address, taken)) {
      slot.error(
          "callers and the admin port cannot share an address; give 'admin' another 'listen'");
    }
    return new Serving.Admin(address, explicit, admin.find(TOKEN));
  }

  private static @Nullable Endpoint decisionService(Values top, Map<Integer, List<String>> taken) {
    Values service = top.find(DecisionSection.SERVICE);
    Endpoint address = service == null ? null : service.find(DecisionSection.LISTEN);
    if (service != null && address != null && !take(address, taken)) {
      service
          .slot(DecisionSection.LISTEN)
          .error("callers or the admin port have this address; give the decision service another");
    }
    return address;
  }

  /** Whether the address was still free. */
  private static boolean take(Endpoint address, Map<Integer, List<String>> taken) {
    List<String> hosts = taken.computeIfAbsent(address.port(), port -> new ArrayList<>());
    if (address.port() != 0) {
      for (String host : hosts) {
        if (Endpoints.covers(host, address.host()) || Endpoints.covers(address.host(), host)) {
          return false;
        }
      }
      hosts.add(address.host());
    }
    return true;
  }
}
