package dev.weir.gateway.cache;

import static java.util.Objects.requireNonNullElse;

import dev.weir.engine.admission.RequestContext;
import dev.weir.gateway.http.HeaderList;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.template.Placeholder;
import dev.weir.template.Placeholder.PlaceholderKind;
import dev.weir.template.PlaceholderValues;
import dev.weir.template.TextTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What in a route's policy can make a response one client's own. */
final class RoutePrivacy {
  /** Every key holds these already. */
  private static final Set<PlaceholderKind> OF_URL =
      Set.of(
          PlaceholderKind.SCHEME,
          PlaceholderKind.HOST,
          PlaceholderKind.METHOD,
          PlaceholderKind.PATH,
          PlaceholderKind.URI,
          PlaceholderKind.QUERY,
          PlaceholderKind.PARAM);

  private final boolean hasPlugins;

  /** By lower-case name, those of {@code set_headers} whose values differ between clients. */
  private final Map<String, TextTemplate> personalised = new TreeMap<>();

  /** The headers that the policy reads a client, a plan or a token from. */
  private final String[] clientHeaders;

  RoutePrivacy(Policy policy, Route route) {
    ClientSettings clients = policy.clients();
    hasPlugins = !route.filters().isEmpty();
    route
        .transform()
        .setHeaders()
        .forEach(
            (name, value) -> {
              if (Placeholder.in(List.of(value)).anyMatch(each -> !OF_URL.contains(each.kind()))) {
                personalised.put(name.toLowerCase(Locale.ROOT), TextTemplate.ofRequest(value));
              }
            });
    clientHeaders =
        Stream.of(
                clients.from().stream(),
                Stream.ofNullable(clients.plan()),
                Stream.ofNullable(clients.jwt()).flatMap(jwt -> jwt.from().stream()))
            .flatMap(sources -> sources)
            .filter(source -> source.fieldName().startsWith("header:"))
            .map(RequestAttribute::name)
            .toArray(String[]::new);
  }

  CacheClient identify(RequestContext request) {
    boolean authenticated = hasPlugins && request.client().id() != 0;
    if (!authenticated && personalised.isEmpty()) {
      return new CacheClient(request.address());
    }
    StringBuilder identity = new StringBuilder().append(request.client().name());
    Map<String, String> supplied = personalised.isEmpty() ? Map.of() : new HashMap<>();
    // No two requests share an id, and the upstream gets one whatever the policy says.
    PlaceholderValues lasting =
        each -> each.kind() == PlaceholderKind.REQUEST_ID ? "" : request.valueOf(each);
    personalised.forEach(
        (name, template) -> {
          String value = requireNonNullElse(template.headerValue(lasting), "");
          supplied.put(name, value);
          identity.append('\n').append(value);
        });
    return new CacheClient(request.address(), identity.toString(), supplied);
  }

  boolean namesClient(HeaderList headers) {
    for (String name : clientHeaders) {
      if (headers.contains(name)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The scope of a response. A {@code Vary} on a header that a plugin may supply makes it private.
   */
  CacheScope scope(boolean everyone, List<String> vary) {
    return CacheScope.of(everyone && vary.stream().noneMatch(this::maySupply), vary);
  }

  private boolean maySupply(String header) {
    return hasPlugins && !header.startsWith("accept") && !header.equals("origin");
  }
}
