package dev.weir.loader.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.LimitCounters;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.PluginFilterSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.ServerSettings;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The top level, which joins the other sections into a policy. */
public final class TopLevelSection {
  private static final SettingKey<Integer> MAX_KEYS =
      SettingKey.of(
              "max_keys",
              NumberTypes.smallCount(1, 100_000_000),
              "The most keys that each limit holds in memory. A small heap lowers it.")
          .orElse(Integer.toString(LimitCounters.DEFAULT_MAX_KEYS));
  private static final SettingKey<RateTypes.ParsedRate> PREFLIGHTS =
      SettingKey.of(
              "preflights",
              RateTypes.RATE,
              "For each address, the CORS preflights that may reach routes with limits. They spend no other limit. Its full name is `/preflights`.")
          .orElse("1200/min");
  private static final SettingKey<SectionValues> CLIENTS =
      SettingKey.of("clients", ClientsSection.SECTION, "How clients are identified.").orEmpty();
  private static final SettingKey<Map<String, SectionValues>> UPSTREAMS =
      SettingKey.of(
              "upstreams",
              UpstreamSection.SECTION.byName(NameTypes.OWN),
              "Sets of servers that a route's `to` can name.")
          .orEmpty()
          .mistakenFor("backends", "services");
  private static final SettingKey<Map<String, SectionValues>> GROUPS =
      SettingKey.of(
              "groups",
              RouteSection.GROUP_SECTION.byName(NameTypes.OWN),
              "Defaults and limits that routes share.")
          .orEmpty();
  private static final SettingKey<Map<String, SectionValues>> ROUTES =
      SettingKey.of(
              "routes",
              RouteSection.SECTION.byName(NameTypes.OWN),
              "Where requests go. A request that matches no route gets 404.")
          .orEmpty();
  private static final SettingKey<String> SCHEMA =
      SettingKey.of(
          "$schema",
          ScalarSettingType.TEXT,
          "Where an editor finds the schema. Weir does not read it.");

  public static final SectionSettingType SECTION =
      new SectionSettingType(
          "top level",
          "the top level",
          "A Weir policy.",
          SettingKey.all(
              List.of(
                  ROUTES,
                  LimitSection.LIMITS,
                  AbuseSection.ABUSE,
                  GROUPS,
                  UPSTREAMS,
                  CLIENTS,
                  JwtSection.JWT,
                  StoreSection.STORE,
                  FixedResponseSection.REFUSAL,
                  FixedResponseSection.MAINTENANCE,
                  HeadersSection.RESPONSE_HEADERS,
                  FiltersSection.FILTERS,
                  RouteSection.COMPRESS,
                  PREFLIGHTS,
                  FallbackSection.TOP_MAX_BUFFER,
                  FallbackSection.MAX_CACHE,
                  TrustedProxiesSection.TRUSTED_PROXIES,
                  MAX_KEYS),
              AccessSection.KEYS,
              ServerSection.FIELDS,
              TelemetrySection.FIELDS,
              List.of(SCHEMA)));

  private TopLevelSection() {}

  /** Reads and checks everything. After an error the result holds stand-ins, and is of no use. */
  public static Policy policy(SettingValue file, String hash) {
    SectionValues top = SECTION.read(file);
    ServerSettings server = ServerSection.server(top, responses(top));
    LimitIndex limits = new LimitIndex();
    SectionValues clientValues = top.get(CLIENTS);
    List<Limit> everywhere =
        AbuseSection.withLimit(
            limits.add("", top), top, !clientValues.get(ClientsSection.FROM).isEmpty());
    UpstreamResolver upstreams =
        new UpstreamResolver(top.get(UPSTREAMS), top.isSure(UPSTREAMS), server);
    AccessPolicy access = AccessSection.access(AccessSection.OPEN, "", top, upstreams);
    RouteResolver routes = new RouteResolver(top, everywhere, access, limits, upstreams);
    routes.addGroups(top.get(GROUPS), top.isSure(GROUPS));
    routes.addRoutes(top.get(ROUTES), top.isSure(ROUTES));
    List<PluginFilterSettings> filters = FiltersSection.filters(upstreams, top);
    ClientSettings clients =
        ClientsSection.clients(clientValues, JwtSection.jwt(top), limits, routes.isWhole());
    if (top.isSure(CLIENTS)) {
      boolean anyFilter =
          !filters.isEmpty() || routes.routes().stream().anyMatch(r -> !r.filters().isEmpty());
      ClientReferenceCheck.check(
          clientValues,
          clients,
          limits,
          AbuseSection.unless(top),
          anyFilter || routes.routes().stream().anyMatch(route -> route.access().namesUsers()));
    }
    TelemetrySection.refuseCredentials(top, clients);
    if (top.lacks(JwtSection.JWT)) {
      ClientReferenceCheck.refuseClaims(clientValues, limits);
      PlaceholderCheck.refuseClaims(file);
    }
    DecisionServiceSection.nameLeftOut(top, limits, routes.routes(), upstreams.all().values());
    if (top.get(ROUTES).isEmpty()
        && (!top.has(DecisionServiceSection.SERVICE) || everywhere.isEmpty())) {
      file.keyWarn(
          top.has(DecisionServiceSection.SERVICE)
              ? "there are no routes or limits, so the decision service passes every request"
              : "there are no routes, so the gateway responds to every request with 404");
    }
    Policy policy =
        new Policy(
            hash,
            file.references(),
            server,
            top.get(TrustedProxiesSection.TRUSTED_PROXIES),
            top.get(MAX_KEYS),
            clients,
            everywhere,
            upstreams.all(),
            routes.groups(),
            routes.routes(),
            top.find(FixedResponseSection.REFUSAL),
            FixedResponseSection.maintenance(top),
            top.get(HeadersSection.RESPONSE_HEADERS),
            // No name of a user's starts with a slash.
            ownLimit("/preflights", top.get(PREFLIGHTS), RequestAttribute.AttributeKind.IP),
            top.get(FallbackSection.MAX_CACHE),
            StoreSection.sharing(top),
            AbuseSection.abuse(top),
            access,
            filters);
    if (top.isSure(CLIENTS) && clientValues.isSure(ClientsSection.FROM)) {
      AccessReferenceCheck.check(top, top.get(GROUPS), top.get(ROUTES), policy);
    }
    return policy;
  }

  private static boolean responses(SectionValues top) {
    return Stream.concat(top.get(ROUTES).values().stream(), top.get(GROUPS).values().stream())
        .anyMatch(RouteSection::responds);
  }

  /** A plain limit that Weir makes itself, and that each node counts alone. */
  static Limit ownLimit(
      String name, RateTypes.ParsedRate rate, RequestAttribute.AttributeKind per) {
    return new Limit(
        name,
        rate.byCalendar() ? Algorithm.FIXED_WINDOW : Algorithm.SLIDING_WINDOW,
        rate.rate(),
        ZoneOffset.UTC,
        Duration.ZERO,
        1,
        List.of(new RequestAttribute(per, "")),
        Limit.OnMissingKey.IP,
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
