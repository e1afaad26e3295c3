package dev.weir.route;

import dev.weir.policy.MatchConditions;
import dev.weir.request.HostNormalizer;
import dev.weir.request.IpNetwork;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Compiled {@link MatchConditions}.
 *
 * <p>A client can make a request doubtful, by repeating a header or a query parameter with another
 * value or by writing a path with {@linkplain RequestTarget#unsplit two readings}, and Weir cannot
 * know which the backend will take. So there are two questions, and doubt always goes against the
 * client: whatever imposes a limit ({@code when}) asks {@link #mayMatch}, and whatever lifts one
 * ({@code unless}) asks {@link #surelyMatches}. A header line is one value, commas and all.
 */
public final class ConditionMatcher {
  private final List<CompiledPathCondition> paths;
  private final List<String> hosts;
  private final Set<String> methods;
  private final List<IpNetwork> ips;
  private final List<HeaderOrQueryCondition> fields;
  private final Set<String> clients;
  private final @Nullable String scheme;

  public ConditionMatcher(MatchConditions conditions) {
    paths = CompiledPathCondition.of(conditions);
    hosts = conditions.hosts().stream().map(HostNormalizer::normalize).toList();
    Set<String> accepted = new TreeSet<>(conditions.methods());
    if (accepted.contains("GET")) {
      accepted.add("HEAD");
    }
    methods = Set.copyOf(accepted);
    ips = conditions.ips();
    List<HeaderOrQueryCondition> tests = new ArrayList<>();
    conditions
        .headers()
        .forEach((name, test) -> tests.add(new HeaderOrQueryCondition(true, name, test)));
    conditions
        .query()
        .forEach((name, test) -> tests.add(new HeaderOrQueryCondition(false, name, test)));
    fields = List.copyOf(tests);
    clients = conditions.clients();
    scheme = conditions.scheme();
  }

  /**
   * Whether the conditions hold for some reading of the path and some value of each header or
   * parameter.
   */
  public boolean mayMatch(
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      @Nullable String client) {
    return matches(request, target, origin, client, false);
  }

  /**
   * Whether the conditions hold for every reading of the path and every value of each header or
   * parameter.
   */
  public boolean surelyMatches(
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      @Nullable String client) {
    return matches(request, target, origin, client, true);
  }

  private boolean matches(
      RequestView request,
      RequestTarget target,
      ResolvedClientOrigin origin,
      @Nullable String client,
      boolean surely) {
    return (clients.isEmpty() || (client != null && clients.contains(client)))
        && acceptsDetails(request, target, origin, surely)
        && acceptsHost(request)
        && acceptsPath(target, surely);
  }

  /** Everything but the host and the path, which a router looks up. */
  boolean acceptsDetails(
      RequestView request, RequestTarget target, ResolvedClientOrigin origin, boolean surely) {
    return (methods.isEmpty() || acceptsMethod(request.method()))
        && acceptsScheme(origin)
        && acceptsOrigin(origin)
        && failingField(request, target, surely) == null;
  }

  /** Some backends read {@code post} as {@code POST}, so letter case dodges nothing. */
  boolean acceptsMethod(String method) {
    return methods.isEmpty()
        || methods.contains(method)
        || methods.contains(method.toUpperCase(Locale.ROOT));
  }

  boolean acceptsScheme(ResolvedClientOrigin origin) {
    return scheme == null || scheme.equals(origin.scheme());
  }

  /** Null for either. */
  @Nullable String scheme() {
    return scheme;
  }

  boolean acceptsOrigin(ResolvedClientOrigin origin) {
    return ips.isEmpty() || (!origin.isProxy() && IpNetwork.anyContains(ips, origin.address()));
  }

  @Nullable HeaderOrQueryCondition failingField(
      RequestView request, RequestTarget target, boolean surely) {
    for (int i = 0; i < fields.size(); i++) {
      if (!fields.get(i).holds(request, target, surely)) {
        return fields.get(i);
      }
    }
    return null;
  }

  boolean acceptsHost(RequestView request) {
    String host = hosts.isEmpty() ? "" : HostNormalizer.normalize(request.host());
    for (int i = 0; i < hosts.size(); i++) {
      if (hostCovers(hosts.get(i), host)) {
        return true;
      }
    }
    return hosts.isEmpty();
  }

  /** Whether a policy's host stands for this one: a wildcard does for subdomains at any depth. */
  static boolean hostCovers(String pattern, String host) {
    int suffix = pattern.length() - 1;
    return pattern.startsWith("*.")
        ? host.regionMatches(host.length() - suffix, pattern, 1, suffix)
        : pattern.equals(host);
  }

  boolean acceptsPath(RequestTarget target, boolean surely) {
    boolean accepted = acceptsReading(target);
    RequestTarget unsplit = target.unsplit();
    return (unsplit == null || accepted != surely) ? accepted : acceptsReading(unsplit);
  }

  private boolean acceptsReading(RequestTarget reading) {
    for (int i = 0; i < paths.size(); i++) {
      if (paths.get(i).matches(reading)) {
        return true;
      }
    }
    return false;
  }

  List<CompiledPathCondition> paths() {
    return paths;
  }

  List<String> hosts() {
    return hosts;
  }

  /** With HEAD wherever GET is; empty for any. */
  Set<String> methods() {
    return methods;
  }

  boolean testsFields() {
    return !fields.isEmpty();
  }

  /**
   * The conditions besides host and path: one each for scheme, methods, ips and every header and
   * parameter.
   */
  int detailCount() {
    return (scheme == null ? 0 : 1)
        + (methods.isEmpty() ? 0 : 1)
        + (ips.isEmpty() ? 0 : 1)
        + fields.size();
  }
}
