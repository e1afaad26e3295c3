package dev.weir.engine.admission;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.LimitCharge;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.identity.ClientIdentity;
import dev.weir.identity.LimitKeyPart;
import dev.weir.limit.Rate;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.RequestTarget;
import dev.weir.route.PathRewrite;
import dev.weir.route.ResolvedClientOrigin;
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
 * @param denied null unless its access rules refuse it
 */
public record AdmissionPreview(
    @Nullable RequestTarget target,
    ResolvedClientOrigin origin,
    ClientIdentity client,
    TokenClaims.Status token,
    @Nullable CompiledRoute route,
    RouteExplanation routing,
    List<LimitPreview> limits,
    AdmissionRules rules,
    int splitIndex,
    boolean fillsTemplates,
    Function<PathRewrite, @Nullable String> rewritten,
    @Nullable AccessCheck access,
    @Nullable RefusalReason denied) {

  /**
   * How one limit sees the request. No text in it can be a client's secret.
   *
   * @param keyMissing whether it applies by refusing the request, for the lack of its key
   * @param why a clause on why it applies or does not, such as "its unless holds"
   * @param key the parts of the key; none for a limit with one counter
   * @param rate this client's rate, or null for unlimited
   * @param rateWhy where that comes from, such as "the rate of plan vip, times a weight of 2"
   */
  public record LimitPreview(
      CompiledLimit limit,
      boolean applies,
      boolean keyMissing,
      String why,
      List<LimitKeyPart> key,
      @Nullable Rate rate,
      String rateWhy) {}

  static AdmissionPreview ofBadTarget(ResolvedClientOrigin origin) {
    return new AdmissionPreview(
        null,
        origin,
        ClientIdentity.ANONYMOUS,
        TokenClaims.Status.ABSENT,
        null,
        new RouteExplanation(null, List.of()),
        List.of(),
        AdmissionRules.ORDINARY,
        0,
        false,
        rewrite -> null,
        null,
        null);
  }

  static AdmissionPreview of(
      RequestContext context,
      RouteExplanation routing,
      boolean allInMaintenance,
      @Nullable RefusalReason denied) {
    CompiledRoute route = context.route();
    boolean isClosed = route == null ? allInMaintenance : route.route().maintenance() != null;
    List<LimitPreview> limits =
        isClosed || denied == RefusalReason.FORBIDDEN
            ? List.of()
            : Arrays.stream(denied == null ? context.limits() : context.addressLimits(false))
                .filter(limit -> !limit.isWarmUp())
                .map(limit -> assess(limit, context))
                .toList();
    return new AdmissionPreview(
        context.target(),
        context.origin(),
        context.client(),
        context.claims().status(),
        route,
        routing,
        limits,
        context.rules(),
        context.splitIndex(),
        context.hasUsableTarget(),
        context::rewritten,
        context.access(),
        denied);
  }

  private static LimitPreview assess(CompiledLimit limit, RequestContext context) {
    LimitCharge charge = limit.baseCharge(context);
    Rate rate = limit.rateFor(context);
    boolean byBody = limit.limit().isPer(RequestAttribute.AttributeKind.BODY);
    boolean byFilter = limit.limit().isPer(RequestAttribute.AttributeKind.ATTRIBUTE);
    if ((byBody || byFilter)
        && rate != null
        && limit.matchesWhen(context)
        && !limit.matchesUnless(context)) {
      return new LimitPreview(
          limit,
          true,
          false,
          byBody ? "the body decides its key" : "a filter decides its key",
          keyWithBody(limit, context),
          rate,
          whyRate(rate, limit.limit(), context.client()));
    }
    return new LimitPreview(
        limit,
        charge != null,
        charge != null && charge.keyless,
        charge == null ? whyNot(limit, context) : why(charge, context),
        limit.describeKey(context),
        rate,
        whyRate(rate, limit.limit(), context.client()));
  }

  /** No body is at hand, which is not to say that the request would lack the key. */
  private static List<LimitKeyPart> keyWithBody(CompiledLimit limit, RequestContext context) {
    return limit.describeKey(context).stream()
        .map(
            part ->
                part.source().startsWith("body:")
                    ? new LimitKeyPart(part.source(), "read from the body")
                    : part.source().startsWith("attribute:")
                        ? new LimitKeyPart(part.source(), "set by a filter")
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

  private static String why(LimitCharge charge, RequestContext context) {
    if (charge.limit.isForFlagged() && context.flag != null) {
      return "the client is flagged: " + context.flag.reason();
    }
    Limit limit = charge.limit.limit();
    if (charge.keyless) {
      return "the request lacks its key, and it says missing: refuse";
    }
    if (limit.when() != null) {
      return limit.unless() == null ? "its when holds" : "its when holds and its unless does not";
    }
    return limit.unless() == null ? "it has no conditions" : "its unless does not hold";
  }

  private static String whyNot(CompiledLimit limit, RequestContext context) {
    if (limit.isForFlagged()) {
      return context.monitoredClient == null
          ? "this client is never flagged"
          : "it applies only to flagged clients";
    }
    if (!limit.matchesWhen(context)) {
      return "its when does not hold";
    }
    if (limit.matchesUnless(context)) {
      return "its unless holds";
    }
    return limit.rateFor(context) == null
        ? "this client is unlimited"
        : "the request lacks its key, and it says missing: skip";
  }
}
