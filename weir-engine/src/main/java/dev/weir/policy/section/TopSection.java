package dev.weir.policy.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Counters;
import dev.weir.policy.Clients;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Serving;
import dev.weir.policy.Source;
import dev.weir.policy.TrustedProxies;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Endpoints;
import dev.weir.policy.value.Names;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.value.Rates;
import dev.weir.request.Network;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The top level, which joins the other sections into a policy. */
public final class TopSection {
  private static final Field<Integer> HOPS =
      Field.of("hops", Numbers.smallCount(1, 100), "How many proxies stand before Weir.")
          .required();
  private static final Section PROXY_COUNT =
      new Section(
          "proxy count",
          "'trusted_proxies'",
          "For proxies whose addresses are not known. It is safe only if callers cannot reach Weir directly.",
          List.of(HOPS));
  private static final Field<TrustedProxies> TRUSTED_PROXIES =
      Field.of(
              "trusted_proxies",
              Endpoints.NETWORK
                  .located()
                  .then(TopSection::trusted)
                  .zeroOrMore()
                  .then(networks -> new TrustedProxies(networks, 0))
                  .or(PROXY_COUNT.then(count -> new TrustedProxies(List.of(), count.get(HOPS, 1)))),
              "The proxies whose `X-Forwarded-For` is believed. Without them, `ip` is the peer's address.")
          .orEmpty();
  private static final Field<Integer> MAX_KEYS =
      Field.of(
              "max_keys",
              Numbers.smallCount(1, 100_000_000),
              "The most keys that each limit holds in memory.")
          .orElse(Integer.toString(Counters.DEFAULT_MAX_KEYS));
  private static final Field<Rates.Written> PREFLIGHTS =
      Field.of(
              "preflights",
              Rates.RATE,
              "For each address, the CORS preflights that may reach routes with limits. They spend no other limit. Its full name is `/preflights`.")
          .orElse("1200/min");
  private static final Field<Values> CLIENTS =
      Field.of("clients", ClientsSection.SECTION, "How callers are named.").orEmpty();
  private static final Field<Map<String, Values>> UPSTREAMS =
      Field.of(
              "upstreams",
              UpstreamSection.SECTION.byName(Names.OWN),
              "Sets of servers that a route's `to` can name.")
          .orEmpty()
          .mistakenFor("backends", "services");
  private static final Field<Map<String, Values>> GROUPS =
      Field.of(
              "groups",
              RouteSection.GROUP_SECTION.byName(Names.OWN),
              "Defaults and limits that routes share.")
          .orEmpty();
  private static final Field<Map<String, Values>> ROUTES =
      Field.of(
              "routes",
              RouteSection.SECTION.byName(Names.OWN),
              "Where requests go. One that meets no route gets 404.")
          .orEmpty();
  private static final Field<String> SCHEMA =
      Field.of(
          "$schema", ScalarType.TEXT, "Where an editor finds the schema. Weir does not read it.");

  public static final Section SECTION =
      new Section(
          "top level",
          "the top level",
          "A Weir policy.",
          Field.all(
              List.of(
                  ROUTES,
                  LimitSection.LIMITS,
                  AbuseSection.ABUSE,
                  GROUPS,
                  UPSTREAMS,
                  CLIENTS,
                  JwtSection.JWT,
                  StoreSection.STORE,
                  ReplySection.REFUSAL,
                  ReplySection.MAINTENANCE,
                  HeaderSettings.RESPONSE_HEADERS,
                  PREFLIGHTS,
                  FallbackSection.TOP_MAX_BUFFER,
                  FallbackSection.MAX_CACHE,
                  TRUSTED_PROXIES,
                  MAX_KEYS),
              ServingSection.FIELDS,
              ObservingSection.FIELDS,
              List.of(SCHEMA)));

  private TopSection() {}

  private static Network trusted(Located<Network> network) {
    if (network.value().toString().endsWith("/0")) {
      network
          .slot()
          .warn(
              "this trusts everyone, so a caller can choose the address it is counted by; list the proxies, or use 'hops'");
    }
    return network.value();
  }

  /** Reads and checks everything. After an error the result holds stand-ins, and is of no use. */
  public static Policy policy(Slot file, String hash) {
    Values top = SECTION.read(file);
    Serving serving = ServingSection.serving(top, answers(top));
    Limits limits = new Limits();
    Values callers = top.get(CLIENTS);
    List<Limit> everywhere =
        AbuseSection.withLimit(
            limits.add("", top), top, !callers.get(ClientsSection.FROM).isEmpty());
    Upstreams upstreams = new Upstreams(top.get(UPSTREAMS), top.isSure(UPSTREAMS), serving);
    Routes routes = new Routes(top, everywhere, limits, upstreams);
    routes.addGroups(top.get(GROUPS), top.isSure(GROUPS));
    routes.addRoutes(top.get(ROUTES), top.isSure(ROUTES));
    Clients clients =
        ClientsSection.clients(callers, JwtSection.jwt(top), limits, routes.isWhole());
    if (top.isSure(CLIENTS)) {
      ClientChecks.check(callers, clients, limits, AbuseSection.unless(top));
    }
    ObservingSection.refuseCredentials(top, clients);
    if (top.lacks(JwtSection.JWT)) {
      ClientChecks.refuseClaims(callers, limits);
    }
    DecisionSection.nameLeftOut(top, limits, routes.routes(), upstreams.all().values());
    if (top.get(ROUTES).isEmpty() && (!top.has(DecisionSection.SERVICE) || everywhere.isEmpty())) {
      file.keyWarn(
          top.has(DecisionSection.SERVICE)
              ? "there are no routes or limits, so the decision service passes every request"
              : "there are no routes, so the gateway answers every request with 404");
    }
    return new Policy(
        hash,
        file.references(),
        serving,
        top.get(TRUSTED_PROXIES),
        top.get(MAX_KEYS),
        clients,
        everywhere,
        upstreams.all(),
        routes.groups(),
        routes.routes(),
        top.find(ReplySection.REFUSAL),
        ReplySection.maintenance(top),
        top.get(HeaderSettings.RESPONSE_HEADERS),
        // No name of a user's starts with a slash.
        ownLimit("/preflights", top.get(PREFLIGHTS), Source.Kind.IP),
        top.get(FallbackSection.MAX_CACHE),
        StoreSection.sharing(top),
        AbuseSection.abuse(top));
  }

  private static boolean answers(Values top) {
    return Stream.concat(top.get(ROUTES).values().stream(), top.get(GROUPS).values().stream())
        .anyMatch(owner -> owner.has(RouteSection.TO) || owner.has(ReplySection.RESPOND));
  }

  /** A plain limit that Weir makes itself, and that each node counts alone. */
  static Limit ownLimit(String name, Rates.Written rate, Source.Kind per) {
    return new Limit(
        name,
        rate.byCalendar() ? Algorithm.FIXED_WINDOW : Algorithm.SLIDING_WINDOW,
        rate.rate(),
        ZoneOffset.UTC,
        Duration.ZERO,
        1,
        List.of(new Source(per, "")),
        Limit.Missing.IP,
        null,
        null,
        Map.of(),
        null,
        false,
        null,
        null,
        true,
        null,
        null,
        null,
        Duration.ZERO);
  }
}
