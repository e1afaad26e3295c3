package dev.weir.engine.admission;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.LimitCharge;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.identity.ClientIdentity;
import dev.weir.identity.KeyPart;
import dev.weir.limit.Rate;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.RequestTarget;
import dev.weir.route.PathRewrite;
import dev.weir.route.RequestOrigin;
import dev.weir.route.RouteExplanation;
import dev.weir.token.TokenClaims;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a request would meet, worked out as its ticket would but charging nothing.
 *
 * @param target null if it cannot be read, which refuses the request
 * @param client show it by {@link ClientIdentity#shownName}
 * @param routing why this route wins, and not the nearest others
 * @param limits each limit of the route or, with none, of the top level, the enforced ones first
 * @param splitIndex the index into the route's {@code to}
 * @param fillsTemplates false if a rewrite cannot be made, which refuses the request
 * @param rewritten the upstream's target under a rewrite, or null if it cannot be made
 */
public record AdmissionPreview(
    @Nullable RequestTarget target,
    RequestOrigin origin,
    ClientIdentity client,
    TokenClaims.Status token,
    @Nullable CompiledRoute route,
    RouteExplanation routing,
    List<LimitProspect> limits,
    boolean preflight,
    int splitIndex,
    boolean fillsTemplates,
    Function<PathRewrite, @Nullable String> rewritten) {

  /**
   * How one limit sees the request. No text in it can be a caller's secret.
   *
   * @param keyMissing whether it applies by refusing the request, for the lack of its key
   * @param why a clause on why it applies or does not, such as "its unless holds"
   * @param key the parts of the key; none for a limit with one counter
   * @param rate this client's rate, or null for unlimited
   * @param rateWhy where that comes from, such as "the rate of plan vip, times a weight of 2"
   */
  public record LimitProspect(
      CompiledLimit limit,
      boolean applies,
      boolean keyMissing,
      String why,
      List<KeyPart> key,
      @Nullable Rate rate,
      String rateWhy) {}

  static AdmissionPreview ofBadTarget(RequestOrigin origin) {
    return new AdmissionPreview(
        null,
        origin,
        ClientIdentity.ANONYMOUS,
        TokenClaims.Status.ABSENT,
        null,
        new RouteExplanation(null, List.of()),
        List.of(),
        false,
        0,
        false,
        rewrite -> null);
  }

  static AdmissionPreview of(
      RequestContext facts, RouteExplanation routing, boolean allInMaintenance) {
    CompiledRoute route = facts.route;
    boolean isClosed = route == null ? allInMaintenance : route.route().maintenance() != null;
    List<LimitProspect> limits =
        isClosed
            ? List.of()
            : Arrays.stream(facts.limits())
                .filter(limit -> !limit.isWarmUp())
                .map(limit -> assess(limit, facts))
                .toList();
    return new AdmissionPreview(
        facts.target(),
        facts.origin,
        facts.client(),
        facts.claims().status(),
        route,
        routing,
        limits,
        facts.kind == RequestContext.Kind.PREFLIGHT,
        facts.splitIndex(),
        facts.fillsTemplates(),
        facts::rewritten);
  }

  private static LimitProspect assess(CompiledLimit limit, RequestContext facts) {
    LimitCharge claim = limit.claim(facts);
    Rate rate = limit.rateFor(facts);
    boolean byBody = limit.limit().isPer(RequestAttribute.Kind.BODY);
    boolean byFilter = limit.limit().isPer(RequestAttribute.Kind.ATTRIBUTE);
    if ((byBody || byFilter)
        && rate != null
        && limit.meetsWhen(facts)
        && !limit.meetsUnless(facts)) {
      return new LimitProspect(
          limit,
          true,
          false,
          byBody ? "the body decides its key" : "a filter decides its key",
          keyWithBody(limit, facts),
          rate,
          whyRate(rate, limit.limit(), facts.client()));
    }
    return new LimitProspect(
        limit,
        claim != null,
        claim != null && claim.keyless,
        claim == null ? whyNot(limit, facts) : why(claim, facts),
        limit.describeKey(facts),
        rate,
        whyRate(rate, limit.limit(), facts.client()));
  }

  /** No body is at hand, which is not to say that the request would lack the key. */
  private static List<KeyPart> keyWithBody(CompiledLimit limit, RequestContext facts) {
    return limit.describeKey(facts).stream()
        .map(
            part ->
                part.source().startsWith("body:")
                    ? new KeyPart(part.source(), "read from the body")
                    : part.source().startsWith("attribute:")
                        ? new KeyPart(part.source(), "set by a filter")
                        : part)
        .toList();
  }

  private static String whyRate(@Nullable Rate rate, Limit limit, ClientIdentity client) {
    RateOverride allowance = client.ownAllowance(limit);
    String source = "the client's own rate";
    if (allowance == null && client.plan() != null) {
      allowance = limit.plans().get(client.plan());
      source = "the rate of plan " + client.plan();
    }
    if (allowance == null) {
      allowance = new RateOverride(limit.rate());
      source = "the limit's rate";
    }
    String weight = BigDecimal.valueOf(client.weight()).stripTrailingZeros().toPlainString();
    return Objects.equals(rate, allowance.rate())
        ? source
        : source + ", times a weight of " + weight;
  }

  private static String why(LimitCharge claim, RequestContext facts) {
    if (claim.limit.isForFlagged() && facts.flag != null) {
      return "the caller is flagged: " + facts.flag.reason();
    }
    Limit limit = claim.limit.limit();
    if (claim.keyless) {
      return "the request lacks its key, and it says missing: refuse";
    }
    if (limit.when() != null) {
      return limit.unless() == null ? "its when holds" : "its when holds and its unless does not";
    }
    return limit.unless() == null ? "it has no conditions" : "its unless does not hold";
  }

  private static String whyNot(CompiledLimit limit, RequestContext facts) {
    if (limit.isForFlagged()) {
      return facts.watched == null
          ? "this caller is never flagged"
          : "only flagged callers meet it";
    }
    if (!limit.meetsWhen(facts)) {
      return "its when does not hold";
    }
    if (limit.meetsUnless(facts)) {
      return "its unless holds";
    }
    return limit.rateFor(facts) == null
        ? "this client is unlimited"
        : "the request lacks its key, and it says missing: skip";
  }
}
