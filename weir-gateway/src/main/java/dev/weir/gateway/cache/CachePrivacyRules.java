package dev.weir.gateway.cache;

import static java.util.Objects.requireNonNullElse;

import dev.weir.engine.admission.RequestContext;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.request.RequestView;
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
import org.jspecify.annotations.Nullable;

/** What in a route's policy can make a response one client's own. */
final class CachePrivacyRules {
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

  /** Those among them that name the resource, and not just who asks for it. */
  private final List<String> personalisedOverrides;

  /** The headers that the policy reads a client, a plan or a token from. */
  private final String[] clientHeaders;

  CachePrivacyRules(Policy policy, Route route) {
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
    personalisedOverrides =
        personalised.keySet().stream()
            .filter(
                name ->
                    name.equals("host")
                        || RequestHeaderClassifier.classify(name)
                            == RequestHeaderClassifier.HeaderRole.OVERRIDE)
            .toList();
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

  /**
   * Says who a request is from, once it has been authenticated.
   *
   * @param beforePlugins the request as it came, if a plugin may have authenticated it, and taken
   *     its credential out
   */
  CacheClientIdentity identify(RequestContext request, @Nullable RequestHead beforePlugins) {
    AccessPolicy.Authentication auth = request.authentication();
    boolean authenticated = auth != null || beforePlugins != null;
    if (!authenticated && personalised.isEmpty()) {
      return new CacheClientIdentity(request.address());
    }
    StringBuilder identity = new StringBuilder().append(request.client().name());
    if (auth != null && auth.forward() != null) {
      appendForwardAuth(auth.forward(), request.request(), identity);
    }
    if (beforePlugins != null) {
      identity
          .append('\n')
          .append(
              new CacheSharingScope(false, List.of())
                  .key(0, beforePlugins, new CacheClientIdentity(request.address()))
                  .name());
    }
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
    CacheClientIdentity client =
        new CacheClientIdentity(request.address(), identity.toString(), supplied, "");
    for (String name : personalisedOverrides) {
      client = client.withOverride(name, supplied.getOrDefault(name, ""));
    }
    return client;
  }

  /**
   * A service may take its credential from any header. So unless it has said who the client is,
   * even the ids that keys usually leave out must match.
   */
  private static void appendForwardAuth(
      AccessPolicy.ForwardAuth service, RequestView request, StringBuilder identity) {
    boolean identified =
        service.copyHeaders().stream().anyMatch(name -> request.header(name).hasNext());
    for (String name : identified ? service.copyHeaders() : CacheHeaderRules.REQUEST_IDS) {
      request
          .header(name)
          .forEachRemaining(value -> identity.append('\n').append(name).append(':').append(value));
    }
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
  CacheSharingScope scope(boolean everyone, List<String> vary) {
    return CacheSharingScope.of(everyone && vary.stream().noneMatch(this::maySupply), vary);
  }

  private boolean maySupply(String header) {
    return hasPlugins && !header.startsWith("accept") && !header.equals("origin");
  }
}
