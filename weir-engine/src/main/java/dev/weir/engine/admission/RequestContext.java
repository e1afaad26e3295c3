package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.abuse.AbuseFlag;
import dev.weir.abuse.FlaggedClient;
import dev.weir.access.CompiledAccess;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.DecisionServiceQuery;
import dev.weir.engine.limit.LimitInputs;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.engine.route.UnroutedRequestRules;
import dev.weir.identity.ClientDirectory;
import dev.weir.identity.ClientIdentity;
import dev.weir.identity.LimitKeyInputs;
import dev.weir.policy.AccessPolicy;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestIds;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.PathRewrite;
import dev.weir.route.ResolvedClientOrigin;
import dev.weir.route.ReversePathRewrite;
import dev.weir.route.RouteCandidate;
import dev.weir.template.Placeholder;
import dev.weir.template.PlaceholderValues;
import dev.weir.template.RedirectTemplate;
import dev.weir.token.TokenClaims;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a request: who it is from, and where it is going. Its client, which may cost a
 * digest, is identified when first needed.
 */
public final class RequestContext implements LimitInputs, PlaceholderValues {
  private static final CompiledLimit[] NO_LIMITS = {};

  /** For a call that code guards by a route's name, which has no credentials. */
  private static final AdmissionRules IN_CODE =
      new AdmissionRules() {
        @Override
        public boolean checksClient() {
          return false;
        }

        @Override
        public boolean mayFallBack() {
          return false;
        }
      };

  private final AdmissionRules rules;
  private final RequestView request;
  private final @Nullable RequestTarget target;
  private final ResolvedClientOrigin origin;
  private final @Nullable CompiledRoute route;
  private final @Nullable RouteCandidate match;
  private final ClientDirectory clients;
  private @Nullable ClientIdentity client;
  @Nullable TokenClaims claims;
  boolean peerTrusted;

  /** Null without {@code abuse}, and for one who is never flagged. */
  @Nullable FlaggedClient monitoredClient;

  /** The client's flag, in shadow too. It is known before any limit is met. */
  @Nullable AbuseFlag flag;

  /** Set when another proxy asks about the request. */
  @Nullable DecisionServiceQuery query;

  /** Set for a request that has no route. */
  @Nullable UnroutedRequestRules topLevel;

  /** Whether its readings lead to routes whose access rules cannot all be applied. */
  boolean ambiguous;

  /** Whether it asks a backend to take it for another method or URL. */
  boolean overridden;

  private @Nullable AccessCheck access;
  private AccessPolicy.@Nullable Authentication inheritedAuth;
  private @Nullable Map<String, List<String>> body;
  private @Nullable Map<String, String> attributes;
  private @Nullable String requestId;
  private @Nullable Map<String, String> recordedValues;

  RequestContext(
      AdmissionRules rules,
      RequestView request,
      @Nullable RequestTarget target,
      ResolvedClientOrigin origin,
      @Nullable RouteCandidate match,
      @Nullable CompiledRoute route,
      ClientDirectory clients) {
    this.rules = rules;
    this.request = request;
    this.target = target;
    this.origin = origin;
    this.match = match;
    this.route = route;
    this.clients = clients;
  }

  public AdmissionRules rules() {
    return rules;
  }

  /** Null for a bad target or no route. */
  public @Nullable CompiledRoute route() {
    return route;
  }

  /** What the request's keys are made of; null for a target that cannot be read. */
  public @Nullable LimitKeyInputs keyInputs() {
    return target == null ? null : this;
  }

  /** Whether the peer's forwarded headers are believed. */
  public boolean isPeerTrusted() {
    return peerTrusted;
  }

  /** The client's name if it is authenticated, else a hash of it, which is safe to store. */
  public @Nullable String clientName() {
    return client().shownName();
  }

  /**
   * Who the request's failures are attributed to: an authenticated client, or else its address,
   * since anyone can make names up. Those of a call in code are attributed to nobody.
   */
  public long clientId() {
    if (isCallInCode()) {
      return BreakerStateMachine.ANY_CLIENT;
    }
    long named = client().id();
    return named != 0 ? named : address().clientId();
  }

  /**
   * Gives the body's values at {@link CompiledRoute#bodyPointers}, before the limits are charged.
   */
  public void setBodyValues(Map<String, List<String>> values) {
    body = values;
  }

  /** Its {@code X-Request-Id}. */
  public String requestId() {
    if (requestId == null) {
      requestId = RequestIds.of(request);
    }
    return requestId;
  }

  @Override
  public @Nullable String valueOf(Placeholder placeholder) {
    return recordedValues != null && placeholder.kind().needsHeaders()
        ? recordedValues.get(placeholder.label())
        : RequestPlaceholderValues.of(this, placeholder);
  }

  /**
   * For a request that was stored without most of its headers: gives, by label, the values that it
   * had for the placeholders that {@linkplain Placeholder.PlaceholderKind#needsHeaders need them}.
   */
  public void setRecordedValues(Map<String, String> values) {
    recordedValues = values;
  }

  @Override
  public @Nullable String escapedValueOf(Placeholder placeholder) {
    return placeholder.kind() == Placeholder.PlaceholderKind.PARAM
        ? paramAsSent(placeholder.name())
        : valueOf(placeholder);
  }

  /** Whether its route's {@code redirect} would send it to its own URL. */
  boolean isRedirectedToItself() {
    RedirectTemplate redirect = route == null ? null : route.redirect;
    return redirect != null && redirect.leadsBackTo(request, origin.scheme(), this);
  }

  @Nullable String paramAsSent(String name) {
    return match == null ? null : match.sent(target(), name);
  }

  private boolean isCallInCode() {
    return request == InCodeCallRequest.INSTANCE;
  }

  /** Whether another proxy asks about the request, and forwards it itself. */
  boolean isDecisionOnly() {
    return query != null;
  }

  /** Whether another proxy wants to know if the request would pass, and nothing to be counted. */
  boolean isOnlyChecked() {
    return query != null && query.hits() == 0;
  }

  /** Whether its token is verified. */
  public boolean readsClaims() {
    return (route != null ? route.readsClaims() : topLevel != null && topLevel.readsClaims)
        || (access != null && access.readsClaims());
  }

  /** Null if no access rule applies to the request. */
  public @Nullable AccessCheck access() {
    return access;
  }

  /**
   * The {@code auth} that applies to the request, or to the one that it {@linkplain #actFor acts
   * for}.
   */
  public AccessPolicy.@Nullable Authentication authentication() {
    return access == null ? inheritedAuth : access.policy().auth();
  }

  void restrictTo(@Nullable CompiledAccess rules) {
    access = rules == null ? null : new AccessCheck(rules, this, clients);
  }

  /** With null, the client is identified afresh when it is next needed. */
  void identifyAs(@Nullable ClientIdentity identity) {
    client = identity;
  }

  /**
   * Its limits that are {@code per: ip}; with {@code anyClient}, only those that treat all clients
   * alike.
   */
  CompiledLimit[] addressLimits(boolean anyClient) {
    return Arrays.stream(limits())
        .filter(limit -> limit.isPerAddress() && !(anyClient && limit.dependsOnClient()))
        .toArray(CompiledLimit[]::new);
  }

  /** The context of a call in code, of which nothing is known but its client. */
  static RequestContext ofCall(
      CompiledRoute route, @Nullable String clientName, ClientDirectory clients) {
    InCodeCallRequest none = InCodeCallRequest.INSTANCE;
    RequestContext context =
        new RequestContext(IN_CODE, none, none.target, none.origin, null, route, clients);
    context.setClient(clientName);
    return context;
  }

  CompiledLimit[] limits() {
    CompiledLimit[] usual =
        route != null ? route.limits : topLevel != null ? topLevel.limits : NO_LIMITS;
    return rules.limits(usual, this);
  }

  /** Takes the token's claims if they are known at once. If not, {@link #verifyToken} must. */
  boolean recallClaims(long now) {
    claims =
        rules.checksClient()
            ? requireNonNull(clients.tokens()).recall(request, target(), now)
            : TokenClaims.NONE;
    return claims != null;
  }

  void verifyToken(Consumer<TokenClaims> done) {
    requireNonNull(clients.tokens()).verify(request, target(), address(), done);
  }

  /**
   * Who pays for the keys that the request brings: an authenticated client, or else its address.
   * For IPv6 that is the /48, which one party often holds whole.
   */
  @Override
  public long keyOwner() {
    if (isCallInCode()) {
      return NO_OWNER;
    }
    long named = client().id();
    long address = address().clientId();
    return named != 0 ? named : address().high() == 0 ? address : address & ~0xffffL;
  }

  /** The client's side of the route's {@code to}, as an index into it. */
  public int splitIndex() {
    return route == null || route.split == null
        ? 0
        : route.split.shareOf(client().name(), address());
  }

  int priority() {
    return rules.priority(requireNonNull(route).route().priority() + client().priority());
  }

  /** The route's pattern or regex that the path matched; null for no route. */
  public @Nullable String template() {
    return match == null ? null : match.template();
  }

  /** Null if the target cannot fill the template. */
  @Nullable String rewritten(PathRewrite rewrite) {
    return rewrite.apply(target(), match, caseSensitive());
  }

  /** Maps the upstream's paths back under this rewrite; null if that cannot be done. */
  public @Nullable ReversePathRewrite reversed(PathRewrite rewrite) {
    return rewrite.reverse(target(), match, caseSensitive());
  }

  /**
   * Whether the target can be read without conflict, and can fill its route's redirect and every
   * rewrite.
   */
  boolean hasUsableTarget() {
    if (route != null
        && route.redirect != null
        && !isCallInCode()
        && !route.redirect.canBeFilled(this)) {
      return false;
    }
    for (int i = 0; route != null && !isCallInCode() && i < route.templates.length; i++) {
      if (rewritten(route.templates[i]) == null) {
        return false;
      }
    }
    return target != null && !ambiguous;
  }

  @Override
  public ResolvedClientOrigin origin() {
    return origin;
  }

  @Override
  public @Nullable DecisionServiceQuery query() {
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

  /** The request's target, unless it is refused for a bad one. */
  @Override
  public RequestTarget target() {
    return requireNonNull(target, "The request's target cannot be read");
  }

  /** The upstream's target, under a rewrite of the route or of one of its fallbacks. */
  public String target(@Nullable PathRewrite rewrite) {
    return rewrite == null
        ? target().forwarded()
        : requireNonNull(rewritten(rewrite), "The target does not fit the rewrite");
  }

  /** The client's address, as seen through any trusted proxies. */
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
    return match == null ? null : match.parameter(target(), name);
  }

  @Override
  public List<String> bodyValues(String pointer) {
    return body == null ? List.of() : body.getOrDefault(pointer, List.of());
  }

  @Override
  public @Nullable String attribute(String name) {
    return attributes == null ? null : attributes.get(name);
  }

  /**
   * Sets the value of {@code per: attribute:NAME}. It counts if the limits have not been charged.
   */
  public void setAttribute(String name, String value) {
    if (attributes == null) {
      attributes = new HashMap<>(4);
    }
    attributes.put(name, value);
  }

  /**
   * Names the client, for an application or a filter that has authenticated it. It counts for the
   * limits if they have not been charged.
   */
  public void setClient(@Nullable String name) {
    client = clients.vouchedFor(name);
  }

  /** Takes over all that is known of another request's client, to send a request on its behalf. */
  public void actFor(RequestContext other) {
    client = other.client();
    inheritedAuth = other.authentication();
    claims = other.claims;
    peerTrusted = other.peerTrusted;
    attributes = other.attributes == null ? null : new HashMap<>(other.attributes);
  }

  @Override
  public TokenClaims claims() {
    return claims == null ? TokenClaims.NONE : claims;
  }

  @Override
  public ClientIdentity client() {
    if (client == null) {
      client = clients.identify(request, target(), claims());
    }
    return client;
  }
}
