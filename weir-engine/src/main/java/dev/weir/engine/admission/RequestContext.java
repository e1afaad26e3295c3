package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.abuse.AbuseFlag;
import dev.weir.abuse.FlaggedClient;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.DecisionQuery;
import dev.weir.engine.limit.LimitInputs;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.engine.route.RouteLimits;
import dev.weir.engine.route.UnroutedRules;
import dev.weir.identity.ClientDirectory;
import dev.weir.identity.ClientIdentity;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.PathRewrite;
import dev.weir.route.RequestOrigin;
import dev.weir.route.ReversePathRewrite;
import dev.weir.route.RouteCandidate;
import dev.weir.token.TokenClaims;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What is known of a routed request. Its client, which may cost a digest, is found when needed. */
final class RequestContext implements LimitInputs {
  enum Kind {
    REQUEST,
    PREFLIGHT,
    /** A queued write, on its way to the upstream. */
    DELIVERY,
    /** A call that code guards by a route's name. */
    CALL
  }

  final Kind kind;
  final RequestOrigin origin;
  final @Nullable CompiledRoute route;

  private final RequestView request;
  private final RequestTarget target;
  private final @Nullable RouteCandidate match;
  private final ClientDirectory clients;
  private @Nullable ClientIdentity client;
  @Nullable TokenClaims claims;

  /** Null without {@code abuse}, and for one who is never flagged. */
  @Nullable FlaggedClient monitoredClient;

  /** The caller's flag, in shadow too. It is known before any limit is met. */
  @Nullable AbuseFlag flag;

  /** Set when another proxy asks about the request. */
  @Nullable DecisionQuery query;

  /** Set for a request that has no route. */
  @Nullable UnroutedRules topLevel;

  @Nullable Map<String, List<String>> body;
  private @Nullable Map<String, String> attributes;

  RequestContext(
      Kind kind,
      RequestView request,
      RequestTarget target,
      RequestOrigin origin,
      @Nullable RouteCandidate match,
      @Nullable CompiledRoute route,
      ClientDirectory clients) {
    this.kind = kind;
    this.request = request;
    this.target = target;
    this.origin = origin;
    this.match = match;
    this.route = route;
    this.clients = clients;
  }

  /** Whether an asker wants to know if the request would pass, and nothing to be counted. */
  boolean isOnlyChecked() {
    return query != null && query.hits() == 0;
  }

  boolean readsClaims() {
    return route != null ? route.readsClaims : topLevel != null && topLevel.readsClaims();
  }

  /** The facts of a call, of which nothing is known but its client. */
  static RequestContext ofCall(
      CompiledRoute route, @Nullable String clientName, ClientDirectory clients) {
    EmptyRequest none = EmptyRequest.INSTANCE;
    RequestContext context =
        new RequestContext(Kind.CALL, none, none.target, none.origin, null, route, clients);
    context.setClient(clientName);
    return context;
  }

  CompiledLimit[] limits() {
    RouteLimits limits = topLevel != null ? topLevel.limits() : route != null ? route.limits : null;
    if (limits == null || kind == Kind.DELIVERY) {
      return RouteLimits.NONE;
    }
    return kind == Kind.PREFLIGHT
        ? limits.forPreflight(this, route == null || route.route().cors() != null)
        : limits.forRequests;
  }

  /** Takes the token's claims if they are known at once. If not, {@link #verifyToken} must. */
  boolean recallClaims(long now) {
    claims =
        kind == Kind.REQUEST
            ? requireNonNull(clients.tokens()).recall(request, target, now)
            : TokenClaims.NONE;
    return claims != null;
  }

  void verifyToken(Consumer<TokenClaims> done) {
    requireNonNull(clients.tokens()).verify(request, target, address(), done);
  }

  /**
   * Who pays for the keys that the request brings: a client that something vouches for, or else its
   * address. For IPv6 that is the /48, which one party often holds whole.
   */
  @Override
  public long keyOwner() {
    if (kind == Kind.CALL) {
      return NO_OWNER;
    }
    long named = client().id();
    long address = address().clientId();
    return named != 0 ? named : address().high() == 0 ? address : address & ~0xffffL;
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
  @Nullable String rewritten(PathRewrite rewrite) {
    return rewrite.apply(target, match, caseSensitive());
  }

  @Nullable ReversePathRewrite reversed(PathRewrite rewrite) {
    return rewrite.reverse(target, match, caseSensitive());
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
  public RequestOrigin origin() {
    return origin;
  }

  @Override
  public @Nullable DecisionQuery query() {
    return query;
  }

  @Override
  public boolean isFlagged() {
    return flag != null;
  }

  @Override
  public RequestView request() {
    return request;
  }

  @Override
  public RequestTarget target() {
    return target;
  }

  @Override
  public IpAddress address() {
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
  public @Nullable String attribute(String name) {
    return attributes == null ? null : attributes.get(name);
  }

  void setAttribute(String name, String value) {
    if (attributes == null) {
      attributes = new HashMap<>(4);
    }
    attributes.put(name, value);
  }

  /** Takes the word of the application, or of a filter, for who the client is. */
  void setClient(@Nullable String name) {
    client = clients.vouchedFor(name);
  }

  @Override
  public TokenClaims claims() {
    return claims == null ? TokenClaims.NONE : claims;
  }

  @Override
  public ClientIdentity client() {
    if (client == null) {
      client = clients.identify(request, target, claims());
    }
    return client;
  }
}
