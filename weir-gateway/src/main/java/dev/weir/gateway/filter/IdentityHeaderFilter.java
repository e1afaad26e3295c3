package dev.weir.gateway.filter;

import dev.weir.engine.admission.AccessCheck;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Removes a client's own copies of the headers that tell its upstream who a client is. An upstream
 * cannot know which route a request took, so what any route to it sets is removed on all of them.
 */
record IdentityHeaderFilter(Set<String> names) implements Filter {

  /** For each upstream, in lower case, the headers that carry identity on some route to it. */
  static Map<String, Set<String>> byUpstream(Policy policy) {
    Map<String, Set<String>> headers = new HashMap<>();
    for (Route route : policy.routes()) {
      List<String> own =
          Stream.concat(
                  copied(route.access()).stream(), route.transform().identityHeaders().stream())
              .map(name -> name.toLowerCase(Locale.ROOT))
              .filter(name -> !AccessPolicy.isLoginHeader(name))
              .toList();
      route
          .servingUpstreams()
          .forEach(name -> headers.computeIfAbsent(name, first -> new HashSet<>()).addAll(own));
    }
    return headers;
  }

  /** Those to remove on this route, apart from the ones that it replaces itself. */
  static Set<String> namesFor(Route route, Map<String, Set<String>> byUpstream) {
    Set<String> names = new HashSet<>(copied(route.access()));
    route.servingUpstreams().forEach(name -> names.addAll(byUpstream.getOrDefault(name, Set.of())));
    route
        .transform()
        .identityHeaders()
        .forEach(name -> names.remove(name.toLowerCase(Locale.ROOT)));
    return Set.copyOf(names);
  }

  private static List<String> copied(AccessPolicy access) {
    return access.forward() == null ? List.of() : access.forward().copyHeaders();
  }

  @Override
  public Action onRequest(FilterContext context) {
    AccessCheck access = BuiltInFilterContext.of(context).ticket().context().access();
    List<String> vouched =
        access != null && access.hasPassedForwardAuth() ? copied(access.policy()) : List.of();
    for (String name : names) {
      if (!vouched.contains(name)) {
        context.request().headers().remove(name);
      }
    }
    return Action.CONTINUE;
  }
}
