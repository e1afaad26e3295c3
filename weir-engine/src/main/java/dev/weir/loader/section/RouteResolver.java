package dev.weir.loader.section;

import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.RequestTransform;
import dev.weir.policy.Route;
import dev.weir.policy.RouteGroup;
import dev.weir.route.RouteConflictCheck;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Joins routes to their groups, limits and upstreams, and compares them with each other. */
final class RouteResolver {
  /**
   * What a group gives its routes, or the top level gives the others.
   *
   * @param parameters those that its routes define, filled in as they are read
   */
  private record InheritedSettings(
      SectionValues values, List<Limit> limits, AccessPolicy access, Set<String> parameters) {}

  /** Each host with each path is compiled apart, and so is each limit on each of its routes. */
  private static final int MAX_PAIRS = 1_000_000;

  private final SectionValues top;
  private final long maxBody;
  private final InheritedSettings everywhere;
  private final LimitIndex limits;
  private final UpstreamResolver upstreams;
  private final FallbackResolver fallbacks;
  private final Map<String, InheritedSettings> groups = new LinkedHashMap<>();
  private final Set<String> groupsInUse = new HashSet<>();
  private final List<ValueWithPosition<String>> watches = new ArrayList<>();
  private final List<Route> routes = new ArrayList<>();
  private final List<Route> comparable = new ArrayList<>();
  private boolean groupsAreWhole;
  private boolean routesAreWhole;
  private long pairs;

  RouteResolver(
      SectionValues top,
      List<Limit> topLimits,
      AccessPolicy topAccess,
      LimitIndex limits,
      UpstreamResolver upstreams) {
    this.top = top;
    this.maxBody = ServerSection.maxBody(top);
    this.everywhere =
        new InheritedSettings(
            SectionValues.none(top.slot()), topLimits, topAccess, new LinkedHashSet<>());
    this.limits = limits;
    this.upstreams = upstreams;
    this.fallbacks = new FallbackResolver(upstreams);
  }

  /** {@code whole} is whether none was lost to an error. */
  void addGroups(Map<String, SectionValues> written, boolean whole) {
    groupsAreWhole = whole;
    for (Map.Entry<String, SectionValues> entry : written.entrySet()) {
      SectionValues values = entry.getValue();
      InheritedSettings group =
          new InheritedSettings(
              values,
              limits.add(entry.getKey() + "/", values),
              AccessSection.access(everywhere.access, entry.getKey() + "/", values, upstreams),
              new LinkedHashSet<>());
      groups.put(entry.getKey(), group);
      // A default is checked even if no route takes it.
      target(values);
      breaker(values);
      RequestTransformSection.transform(values, everywhere.values, null);
      CorsSection.cors(values);
      FixedResponseSection.maintenance(values);
      fallbacks.read(values, FallbackResolver.OwningRoute.GROUP);
      inherited(values, entry.getKey(), group);
    }
  }

  void addRoutes(Map<String, SectionValues> written, boolean whole) {
    routesAreWhole = whole;
    for (Map.Entry<String, SectionValues> route : written.entrySet()) {
      add(route.getKey(), route.getValue());
      if (pairs > MAX_PAIRS) {
        String cause = "the routes make over %s pairs of a host and a path, or a route and a limit";
        route.getValue().slot().keyError(cause.formatted(MAX_PAIRS));
        routesAreWhole = false;
        return;
      }
    }
    if (routesAreWhole && groupsAreWhole && comparable.size() == routes.size()) {
      checkParents();
    }
    for (ValueWithPosition<String> watch : watches) {
      if (groupsAreWhole && !groups.containsKey(watch.value())) {
        watch.slot().error(NameTypes.unknown("group", watch, groups.keySet()));
      }
    }
    for (RouteConflictCheck.RouteProblem finding : RouteConflictCheck.check(comparable)) {
      SettingValue slot = Objects.requireNonNull(written.get(finding.route())).slot();
      String cause = finding.cause() + "; " + finding.suggestion();
      if (finding.isError()) {
        slot.keyError(cause);
      } else {
        slot.keyWarn(cause);
      }
    }
  }

  private void add(String name, SectionValues own) {
    if (own.slot().node() instanceof YamlNode.Empty) {
      own.slot().error("has no keys; indent them under it, or write {} to match every request");
    }
    ValueWithPosition<String> groupName = own.find(RouteSection.GROUP);
    InheritedSettings group = groupName == null ? null : groups.get(groupName.value());
    if (groupName != null && group == null && groupsAreWhole) {
      groupName.slot().error(NameTypes.unknown("group", groupName, groups.keySet()));
    }
    boolean parentIsSure = own.isSure(RouteSection.GROUP) && (groupName == null || group != null);
    InheritedSettings parent = group == null ? everywhere : group;
    SectionValues values = own.over(parent.values);
    SectionValues responder = RouteSection.responds(own) ? own : values;
    String inGroup = groupName == null ? null : groupName.value();
    List<Limit> ownLimits = limits.add(name + "/", own);
    List<Limit> all = parentIsSure ? inherited(values, inGroup, parent) : new ArrayList<>();
    boolean inCode = own.get(RouteSection.IN_CODE, false);
    if (inCode) {
      all.removeAll(everywhere.limits);
      refuseConditions(own);
    }
    all.addAll(ownLimits);
    if (inCode || !own.isSure(RouteSection.IN_CODE)) {
      all.forEach(limit -> limits.inCode.add(limit.fullName()));
    }
    FixedResponse refusal = values.find(FixedResponseSection.REFUSAL);
    MatchConditions conditions =
        inCode ? MatchConditions.IN_CODE : ConditionsSection.conditions(values);
    boolean isSure =
        parentIsSure
            && own.isSure(RouteSection.IN_CODE)
            && ConditionsSection.areSure(values)
            && !(own.slot().node() instanceof YamlNode.Empty);
    List<Route.UpstreamShare> to = target(responder);
    boolean lostUpstream = responder.has(RouteSection.TO) && to.isEmpty();
    RequestTransform transform =
        RequestTransformSection.transform(own, parent.values, isSure ? conditions : null);
    FallbackResolver.OwningRoute owner =
        new FallbackResolver.OwningRoute(
            to,
            transform.setHeaders(),
            isSure && !lostUpstream ? conditions : null,
            own.has(FallbackSection.FALLBACK));
    FallbackResolver.FallbackChain chain = fallbacks.read(values, owner);
    Route route =
        new Route(
            name,
            conditions,
            inGroup,
            values.get(RouteSection.LABELS),
            List.copyOf(all),
            breaker(values),
            to,
            transform,
            RouteSection.response(responder),
            refusal == null ? top.find(FixedResponseSection.REFUSAL) : refusal,
            HeadersSection.merged(HeadersSection.RESPONSE_HEADERS, top, parent.values, own),
            CorsSection.cors(values),
            CacheSection.cache(
                values, own, !parentIsSure || lostUpstream || !to.isEmpty(), conditions),
            values.get(FallbackSection.ENABLED),
            FixedResponseSection.maintenance(own, parent.values, top),
            chain.fallbacks(),
            chain.statuses(),
            values.get(FallbackSection.IDEMPOTENT),
            values.get(ServerSection.MAX_BODY, maxBody),
            values.get(FallbackSection.MAX_BUFFER, top.get(FallbackSection.TOP_MAX_BUFFER)),
            values.get(RouteSection.PRIORITY),
            values.get(RouteSection.COMPRESS, top.get(RouteSection.COMPRESS, false)),
            inCode
                ? AccessSection.OPEN
                : AccessSection.access(parent.access, name + "/", own, upstreams),
            inCode ? List.of() : FiltersSection.filters(upstreams, top, parent.values, own));
    register(route);
    if (isSure) {
      comparable.add(route);
      checkParameters(own, ownLimits, parent);
    }
  }

  private void register(Route route) {
    MatchConditions conditions = route.conditions();
    routes.add(route);
    pairs += (long) Math.max(1, conditions.hosts().size()) * Math.max(1, conditions.paths().size());
    pairs += route.limits().size();
    if (route.group() != null) {
      groupsInUse.add(route.group());
    }
  }

  private void checkParameters(SectionValues own, List<Limit> ownLimits, InheritedSettings parent) {
    Set<String> parameters = ConditionsSection.parameters(own);
    limits.checkParameters(ownLimits, parameters);
    PlaceholderCheck.checkParameters(own.slot(), parameters);
    parent.parameters.addAll(parameters);
    everywhere.parameters.addAll(parameters);
  }

  private static void refuseConditions(SectionValues inCode) {
    String cause = "no request matches a route with 'in_code', so it takes no conditions";
    SettingKey.all(
            ConditionsSection.PATH_FIELDS, ConditionsSection.SHARED_FIELDS, AccessSection.KEYS)
        .stream()
        .filter(inCode::has)
        .forEach(key -> inCode.slot(key).keyError(cause));
  }

  private List<Route.UpstreamShare> target(SectionValues values) {
    values.refuseBoth(
        RouteSection.TO, FixedResponseSection.RESPOND, "a route either forwards or responds");
    values.refuseBoth(
        RouteSection.TO, RedirectSection.REDIRECT, "a route either forwards or redirects");
    values.refuseBoth(
        FixedResponseSection.RESPOND, RedirectSection.REDIRECT, "a route has one response");
    return TrafficSplitSection.shares(values.get(RouteSection.TO, List.of()), upstreams);
  }

  private @Nullable BreakerPolicy breaker(SectionValues owner) {
    SectionValues values = owner.find(BreakerSection.BREAKER);
    if (values == null || !values.isOn()) {
      return null;
    }
    ValueWithPosition<String> watch = values.find(BreakerSection.WATCH);
    if (watch != null) {
      watches.add(watch);
    }
    return BreakerSection.breaker(values);
  }

  /** The limits of the top level and the group, less {@code skip_limits}. */
  private List<Limit> inherited(
      SectionValues values, @Nullable String groupName, InheritedSettings parent) {
    List<Limit> kept = new ArrayList<>(everywhere.limits);
    kept.addAll(groupName == null ? List.of() : parent.limits);
    List<ValueWithPosition<String>> skips = values.get(RouteSection.SKIP_LIMITS);
    if (skips.isEmpty()) {
      return kept;
    }
    Set<String> names = new LinkedHashSet<>();
    kept.forEach(limit -> names.add(limit.fullName()));
    Set<String> skipped = new HashSet<>();
    for (ValueWithPosition<String> skip : skips) {
      boolean isFull = groupName == null || names.contains(skip.value());
      String fullName = isFull ? skip.value() : groupName + "/" + skip.value();
      if (!names.contains(fullName) && limits.isWhole()) {
        skip.slot().error(NameTypes.unknown("top-level or group limit", skip, names));
      }
      skipped.add(fullName);
    }
    kept.removeIf(limit -> skipped.contains(limit.fullName()));
    return kept;
  }

  private void checkParents() {
    limits.checkParameters(everywhere.limits, everywhere.parameters);
    for (Map.Entry<String, InheritedSettings> entry : groups.entrySet()) {
      InheritedSettings group = entry.getValue();
      if (groupsInUse.contains(entry.getKey())) {
        limits.checkParameters(group.limits, group.parameters);
      } else {
        group
            .values
            .slot()
            .keyWarn("no route is in this group; give its routes 'group: " + entry.getKey() + "'");
      }
    }
  }

  /** Whether no group or route was lost to an error. */
  boolean isWhole() {
    return groupsAreWhole && routesAreWhole;
  }

  Map<String, RouteGroup> groups() {
    Map<String, RouteGroup> built = new LinkedHashMap<>();
    groups.forEach((name, group) -> built.put(name, new RouteGroup(name, group.limits)));
    return Collections.unmodifiableMap(built);
  }

  List<Route> routes() {
    return List.copyOf(routes);
  }
}
