package dev.weir.route;

import dev.weir.policy.Conditions;
import dev.weir.request.Hosts;
import dev.weir.request.Network;
import dev.weir.request.Request;
import dev.weir.request.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Compiled {@link Conditions}.
 *
 * <p>A caller can make a request doubtful, by repeating a header or a query parameter with another
 * value or by writing a path with {@linkplain Target#unsplit two readings}, and Weir cannot know
 * which the backend will take. So there are two questions, and doubt always goes against the
 * caller: whatever imposes a limit ({@code when}) asks {@link #mayMatch}, and whatever lifts one
 * ({@code unless}) asks {@link #surelyMatches}. A header line is one value, commas and all.
 */
public final class Matcher {
  private final List<PathRule> paths;
  private final List<String> hosts;
  private final Set<String> methods;
  private final List<Network> ips;
  private final List<FieldTest> fields;
  private final Set<String> clients;

  public Matcher(Conditions conditions) {
    paths = PathRule.of(conditions);
    hosts = conditions.hosts().stream().map(Hosts::normalize).toList();
    Set<String> accepted = new TreeSet<>(conditions.methods());
    if (accepted.contains("GET")) {
      accepted.add("HEAD");
    }
    methods = Set.copyOf(accepted);
    ips = conditions.ips();
    List<FieldTest> tests = new ArrayList<>();
    conditions.headers().forEach((name, test) -> tests.add(new FieldTest(true, name, test)));
    conditions.query().forEach((name, test) -> tests.add(new FieldTest(false, name, test)));
    fields = List.copyOf(tests);
    clients = conditions.clients();
  }

  /** Whether the conditions hold for some reading of the path and some value of each field. */
  public boolean mayMatch(Request request, Target target, Origin origin, @Nullable String client) {
    return matches(request, target, origin, client, false);
  }

  /** Whether the conditions hold for every reading of the path and every value of each field. */
  public boolean surelyMatches(
      Request request, Target target, Origin origin, @Nullable String client) {
    return matches(request, target, origin, client, true);
  }

  private boolean matches(
      Request request, Target target, Origin origin, @Nullable String client, boolean surely) {
    return (clients.isEmpty() || (client != null && clients.contains(client)))
        && acceptsDetails(request, target, origin, surely)
        && acceptsHost(request)
        && acceptsPath(target, surely);
  }

  /** Everything but the host and the path, which a router looks up. */
  boolean acceptsDetails(Request request, Target target, Origin origin, boolean surely) {
    return (methods.isEmpty() || acceptsMethod(request.method()))
        && acceptsOrigin(origin)
        && failingField(request, target, surely) == null;
  }

  /** Some backends read {@code post} as {@code POST}, so letter case dodges nothing. */
  boolean acceptsMethod(String method) {
    return methods.isEmpty()
        || methods.contains(method)
        || methods.contains(method.toUpperCase(Locale.ROOT));
  }

  boolean acceptsOrigin(Origin origin) {
    return ips.isEmpty() || (!origin.isProxy() && Network.anyContains(ips, origin.address()));
  }

  @Nullable FieldTest failingField(Request request, Target target, boolean surely) {
    for (int i = 0; i < fields.size(); i++) {
      if (!fields.get(i).holds(request, target, surely)) {
        return fields.get(i);
      }
    }
    return null;
  }

  boolean acceptsHost(Request request) {
    String host = hosts.isEmpty() ? "" : Hosts.normalize(request.host());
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

  boolean acceptsPath(Target target, boolean surely) {
    boolean accepted = acceptsReading(target);
    Target unsplit = target.unsplit();
    return (unsplit == null || accepted != surely) ? accepted : acceptsReading(unsplit);
  }

  private boolean acceptsReading(Target reading) {
    for (int i = 0; i < paths.size(); i++) {
      if (paths.get(i).matches(reading)) {
        return true;
      }
    }
    return false;
  }

  List<PathRule> paths() {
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

  /** The conditions besides host and path: one each for methods, ips and every field. */
  int detailCount() {
    return (methods.isEmpty() ? 0 : 1) + (ips.isEmpty() ? 0 : 1) + fields.size();
  }
}
