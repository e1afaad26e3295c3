package dev.weir.loader.section;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.SecretTypes;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.policy.ServerSettings.HeaderStyle;
import dev.weir.policy.ServerSettings.Transport;
import dev.weir.policy.TlsSettings;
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
final class ServerSection {
  private static final SettingKey<Endpoint> ADDRESS =
      SettingKey.of(
              "address",
              EndpointTypes.PUBLIC,
              "`8080` for every interface, `127.0.0.1:8080` or `\"[::1]:8080\"`. Port 0 takes any free port.")
          .required()
          .mistakenFor("port", "host");
  private static final SettingKey<List<TlsSettings.CertificateAndKey>> TLS =
      SettingKey.of(
              "tls",
              TlsSection.SERVER,
              "Serves [HTTPS](../guides/deployment.md#serve-https). Of several certificates, a client gets the one that holds the name it asks for, or else the first.")
          .mistakenFor("ssl", "https");
  private static final SettingKey<Boolean> PROXY_PROTOCOL =
      SettingKey.of(
              "proxy_protocol",
              ScalarSettingType.BOOLEAN,
              "Every connection starts with a [PROXY header](../guides/deployment.md#run-behind-a-load-balancer), which names the client.")
          .orElse("false");
  private static final SectionSettingType LISTENER =
      new SectionSettingType(
          "listener",
          "a listener",
          "One address that clients connect to.",
          List.of(ADDRESS, TLS, PROXY_PROTOCOL));
  private static final SettingKey<List<SectionValues>> LISTEN =
      SettingKey.of(
              "listen",
              LISTENER.orFirstValue().oneOrMore(),
              "Where clients connect. With a `decision_service` and no `to` or `respond`, no proxy port is opened by default.")
          .orElse("8080")
          .mistakenFor("port", "bind", "listeners");

  private static final SettingKey<Endpoint> ADMIN_LISTEN =
      SettingKey.of("listen", EndpointTypes.PRIVATE, "Its address. A port alone means `127.0.0.1`.")
          .orElse("127.0.0.1:9901")
          .mistakenFor("port", "address");
  private static final SettingKey<String> TOKEN =
      SettingKey.of(
          "token",
          SecretTypes.TOKEN,
          "The Bearer token. On any interface but loopback it guards everything except `/healthz`, `/readyz` and `/metrics`.");
  private static final SettingKey<SectionValues> ADMIN =
      SettingKey.of(
              "admin",
              new SectionSettingType(
                      "admin",
                      "'admin'",
                      "The port for health checks and metrics.",
                      List.of(ADMIN_LISTEN, TOKEN))
                  .orSwitch(),
              "The admin port; `false` opens none.")
          .orElse("true");

  private static final SettingKey<Duration> DELAY =
      SettingKey.of(
              "delay", DurationTypes.OR_ZERO, "How long to keep serving while `/readyz` fails.")
          .orElse("0s");
  private static final SettingKey<Duration> DRAIN =
      SettingKey.of(
              "drain", DurationTypes.OR_ZERO, "How long requests in flight then have to finish.")
          .orElse("20s");
  private static final SettingKey<SectionValues> SHUTDOWN =
      SettingKey.of(
              "shutdown",
              new SectionSettingType(
                  "shutdown", "'shutdown'", "What Weir does after SIGTERM.", List.of(DELAY, DRAIN)),
              "How Weir stops.")
          .orEmpty();

  private static final SettingKey<Duration> HEADERS =
      SettingKey.of(
              "headers",
              DurationTypes.POSITIVE,
              "The time from a request's first byte to the end of its headers.")
          .orElse("10s");
  private static final SettingKey<Duration> IDLE =
      SettingKey.of(
              "idle",
              DurationTypes.POSITIVE,
              "The longest silence within a body, in either direction.")
          .orElse("60s");
  private static final SettingKey<Duration> KEEP_ALIVE =
      SettingKey.of(
              "keep_alive",
              DurationTypes.POSITIVE,
              "The longest idle time between requests on one connection.")
          .orElse("75s");
  private static final SettingKey<SectionValues> TIMEOUTS =
      SettingKey.of(
              "timeouts",
              new SectionSettingType(
                  "client timeouts",
                  "the top level's 'timeouts'",
                  "How long a client may take.",
                  List.of(HEADERS, IDLE, KEEP_ALIVE)),
              "Timeouts for clients. Each upstream has its own.")
          .orEmpty();

  private static final SettingKey<Integer> THREADS =
      SettingKey.of(
              "threads",
              NumberTypes.smallCount(1, 1024),
              "Event loops. The default is one for each core, and at most one for each 32 MB of heap.")
          .mistakenFor("workers");
  private static final SettingKey<Transport> TRANSPORT =
      SettingKey.of(
              "transport",
              ScalarSettingType.choice(
                  List.of("auto", "io_uring", "epoll", "nio"),
                  List.of(Transport.AUTO, Transport.IO_URING, Transport.EPOLL, Transport.NIO)),
              "The network transport. `auto` takes the first of the others that the system allows.")
          .orElse("auto");
  static final SettingKey<Long> MAX_BODY =
      SettingKey.of(
              "max_body",
              NumberTypes.size("0B", "1024TB"),
              "The largest request body; a larger one gets 413. A route's setting overrides its group's, which overrides the top level's.")
          .mistakenFor("client_max_body_size", "max_body_size");
  private static final SettingKey<Long> TOP_MAX_BODY = MAX_BODY.orElse("100MB");
  private static final SettingKey<Long> MAX_HEADERS =
      SettingKey.of(
              "max_headers",
              NumberTypes.size("1KB", "16MB"),
              "The most that a request's headers may add up to; more gets 431.")
          .orElse("64KB");
  private static final SettingKey<Integer> MAX_CONNECTIONS =
      SettingKey.of(
              "max_connections",
              NumberTypes.smallCount(1, 10_000_000),
              "The most connections from clients at once. A low limit on descriptors lowers it.")
          .orElse("50000");
  private static final SettingKey<Integer> MAX_STREAMS =
      SettingKey.of(
              "max_streams",
              NumberTypes.smallCount(1, 100_000),
              "The most HTTP/2 streams at once on one connection from a client.")
          .orElse("256");
  private static final SettingKey<List<HeaderStyle>> RATE_LIMIT_HEADERS =
      SettingKey.of(
              "rate_limit_headers",
              ScalarSettingType.choice(
                      List.of("x-ratelimit", "ietf"),
                      List.of(HeaderStyle.X_RATELIMIT, HeaderStyle.IETF))
                  .zeroOrMore(),
              "The headers that tell clients what is left: `X-RateLimit-*`, the IETF's `RateLimit` and `RateLimit-Policy`, both, or `[]` for none.")
          .orElse("x-ratelimit");
  private static final SettingKey<Path> STATE_DIR =
      SettingKey.of(
          "state_dir",
          TlsSection.FILE,
          "The folder where limits of a day or more are [saved](../guides/deployment.md#keep-quotas-across-restarts), to survive a restart. The default is under `$XDG_STATE_HOME/weir`, one for each policy file.");

  private static final SettingKey<Path> ACME_CHALLENGES =
      SettingKey.of(
              "acme_challenges",
              TlsSection.FILE,
              "The folder that certbot has as its webroot. Weir [serves](http.md#acme-challenges) its `.well-known/acme-challenge/` before any route or rule.")
          .mistakenFor("webroot", "acme");
  static final List<SettingKey<?>> FIELDS =
      List.of(
          LISTEN,
          ADMIN,
          DecisionServiceSection.SERVICE,
          RATE_LIMIT_HEADERS,
          TOP_MAX_BODY,
          MAX_HEADERS,
          MAX_CONNECTIONS,
          MAX_STREAMS,
          TIMEOUTS,
          SHUTDOWN,
          STATE_DIR,
          ACME_CHALLENGES,
          THREADS,
          TRANSPORT);

  private ServerSection() {}

  /** Unless some route {@code answers}, a decision service goes without the default listener. */
  static ServerSettings server(SectionValues top, boolean responses) {
    Map<Integer, List<String>> taken = new HashMap<>();
    List<ServerSettings.ListenerSettings> listeners = new ArrayList<>();
    boolean proxies = responses || top.has(LISTEN) || !top.has(DecisionServiceSection.SERVICE);
    for (SectionValues listener :
        proxies && top.isSure(LISTEN) ? top.get(LISTEN) : List.<SectionValues>of()) {
      Endpoint address = listener.find(ADDRESS);
      if (address != null) {
        SettingValue slot = listener.slot(ADDRESS);
        if (!take(address, taken)) {
          slot.error(slot.quoted() + " overlaps an earlier address; listen on each only once");
        }
        listeners.add(
            new ServerSettings.ListenerSettings(
                address, listener.get(TLS, List.of()), listener.get(PROXY_PROTOCOL)));
      }
    }
    SectionValues shutdown = top.get(SHUTDOWN);
    SectionValues timeouts = top.get(TIMEOUTS);
    Set<HeaderStyle> styles = EnumSet.noneOf(HeaderStyle.class);
    styles.addAll(top.get(RATE_LIMIT_HEADERS));
    return new ServerSettings(
        List.copyOf(listeners),
        top.get(THREADS, 0),
        top.get(TRANSPORT),
        admin(top, taken),
        decisionService(top, taken),
        new ServerSettings.ShutdownSettings(shutdown.get(DELAY), shutdown.get(DRAIN)),
        new ServerSettings.ClientTimeouts(
            timeouts.get(HEADERS), timeouts.get(IDLE), timeouts.get(KEEP_ALIVE)),
        top.get(MAX_HEADERS).intValue(),
        top.get(MAX_CONNECTIONS),
        top.get(MAX_STREAMS),
        Collections.unmodifiableSet(styles),
        top.find(STATE_DIR),
        TelemetrySection.observing(top),
        top.find(ACME_CHALLENGES));
  }

  static long maxBody(SectionValues top) {
    return top.get(TOP_MAX_BODY);
  }

  private static ServerSettings.@Nullable AdminSettings admin(
      SectionValues top, Map<Integer, List<String>> taken) {
    SectionValues admin = top.get(ADMIN);
    if (!admin.isOn()) {
      return null;
    }
    Endpoint address = admin.get(ADMIN_LISTEN);
    boolean explicit = admin.has(ADMIN_LISTEN);
    SettingValue slot = explicit ? admin.slot(ADMIN_LISTEN) : top.slot(LISTEN);
    if (top.isSure(ADMIN) && admin.isSure(ADMIN_LISTEN) && !take(address, taken)) {
      slot.error(
          "clients and the admin port cannot share an address; give 'admin' another 'listen'");
    }
    return new ServerSettings.AdminSettings(address, explicit, admin.find(TOKEN));
  }

  private static @Nullable Endpoint decisionService(
      SectionValues top, Map<Integer, List<String>> taken) {
    SectionValues service = top.find(DecisionServiceSection.SERVICE);
    Endpoint address = service == null ? null : service.find(DecisionServiceSection.LISTEN);
    if (service != null && address != null && !take(address, taken)) {
      service
          .slot(DecisionServiceSection.LISTEN)
          .error("clients or the admin port have this address; give the decision service another");
    }
    return address;
  }

  /** Whether the address was still free. */
  private static boolean take(Endpoint address, Map<Integer, List<String>> taken) {
    List<String> hosts = taken.computeIfAbsent(address.port(), port -> new ArrayList<>());
    if (address.port() != 0) {
      for (String host : hosts) {
        if (EndpointTypes.covers(host, address.host())
            || EndpointTypes.covers(address.host(), host)) {
          return false;
        }
      }
      hosts.add(address.host());
    }
    return true;
  }
}
