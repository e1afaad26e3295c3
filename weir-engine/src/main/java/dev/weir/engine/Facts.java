package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.abuse.Caller;
import dev.weir.abuse.Flag;
import dev.weir.caller.Client;
import dev.weir.caller.ClientDirectory;
import dev.weir.caller.KeyFacts;
import dev.weir.request.Address;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.route.Match;
import dev.weir.route.Origin;
import dev.weir.route.Rewrite;
import dev.weir.token.Claims;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What is known of a routed request. Its client, which may cost a digest, is found when needed. */
final class Facts implements KeyFacts {
  enum Kind {
    REQUEST,
    PREFLIGHT,
    /** A queued write, on its way to the upstream. */
    DELIVERY,
    /** A call that code guards by a route's name. */
    CALL
  }

  final Kind kind;
  final Origin origin;
  final @Nullable RoutePlan route;

  private final Request request;
  private final Target target;
  private final @Nullable Match match;
  private final ClientDirectory clients;
  private @Nullable Client client;
  @Nullable Claims claims;

  /** Null without {@code abuse}, and for one who is never flagged. */
  @Nullable Caller watched;

  /** The caller's flag, in shadow too. It is known before any limit is met. */
  @Nullable Flag flag;

  /** Set when another proxy asks about the request. */
  @Nullable Inquiry inquiry;

  /** Set for a request that has no route. */
  @Nullable TopLevel topLevel;

  @Nullable Map<String, List<String>> body;

  Facts(
      Kind kind,
      Request request,
      Target target,
      Origin origin,
      @Nullable Match match,
      @Nullable RoutePlan route,
      ClientDirectory clients) {
    this.kind = kind;
    this.request = request;
    this.target = target;
    this.origin = origin;
    this.match = match;
    this.route = route;
    this.clients = clients;
  }

  boolean readsClaims() {
    return route != null ? route.readsClaims : topLevel != null && topLevel.readsClaims();
  }

  /** The facts of a call, of which nothing is known but its client. */
  static Facts ofCall(RoutePlan route, @Nullable String clientName, ClientDirectory clients) {
    NoRequest none = NoRequest.INSTANCE;
    Facts facts = new Facts(Kind.CALL, none, none.target, none.origin, null, route, clients);
    facts.client = clients.vouchedFor(clientName);
    return facts;
  }

  LimitPlan[] limits() {
    LimitList limits = topLevel != null ? topLevel.limits() : route != null ? route.limits : null;
    if (limits == null || kind == Kind.DELIVERY) {
      return LimitList.NONE;
    }
    return kind == Kind.PREFLIGHT ? limits.forPreflights : limits.forRequests;
  }

  /** Takes the token's claims if they are known at once. If not, {@link #verifyToken} must. */
  boolean recallClaims(long now) {
    claims =
        kind == Kind.REQUEST
            ? requireNonNull(clients.tokens()).recall(request, target, now)
            : Claims.NONE;
    return claims != null;
  }

  void verifyToken(Consumer<Claims> done) {
    requireNonNull(clients.tokens()).verify(request, target, address(), done);
  }

  /** The index into the route's {@code to}. */
  int splitIndex() {
    return route == null || route.split == null
        ? 0
        : route.split.shareOf(client().name(), address());
  }

  /** A queued write has no caller waiting, so it gives way to every request that has. */
  int priority() {
    return kind == Kind.DELIVERY
        ? Integer.MIN_VALUE
        : requireNonNull(route).route().priority() + client().priority();
  }

  @Nullable String template() {
    return match == null ? null : match.template();
  }

  /** Null if the target cannot fill the template. */
  @Nullable String rewritten(Rewrite rewrite) {
    return rewrite.apply(target, match, caseSensitive());
  }

  boolean fillsTemplates() {
    for (int i = 0; route != null && kind != Kind.CALL && i < route.templates.length; i++) {
      if (rewritten(route.templates[i]) == null) {
        return false;
      }
    }
    return true;
  }

  @Override
  public Request request() {
    return request;
  }

  @Override
  public Target target() {
    return target;
  }

  @Override
  public Address address() {
    return origin.address();
  }

  @Override
  public @Nullable String routeName() {
    return route == null ? null : route.route().name();
  }

  @Override
  public boolean caseSensitive() {
    return route != null && route.route().conditions().caseSensitive();
  }

  @Override
  public @Nullable String param(String name) {
    return match == null ? null : match.parameter(target, name);
  }

  @Override
  public List<String> bodyValues(String pointer) {
    return body == null ? List.of() : body.getOrDefault(pointer, List.of());
  }

  @Override
  public Claims claims() {
    return claims == null ? Claims.NONE : claims;
  }

  @Override
  public Client client() {
    if (client == null) {
      client = clients.identify(request, target, claims());
    }
    return client;
  }
}
