package dev.weir.gateway.override;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.abuse.FlaggedClient;
import dev.weir.breaker.BreakerState;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.override.OverrideTarget.OverriddenSetting;
import dev.weir.json.StructuredOutput;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The overrides that stand at one moment. They rewrite the policy before it is compiled, so that no
 * request pays for them, and whatever reads a compiled policy sees what really serves.
 */
public record ActiveOverrides(Map<OverrideTarget, OverrideEntry> rulings) {
  static final ActiveOverrides NONE = new ActiveOverrides(Map.of());

  private static final FixedResponse USUAL_MAINTENANCE =
      new FixedResponse(503, Map.of(), null, null);

  public boolean has(OverriddenSetting kind, String name) {
    return value(kind, name) != null;
  }

  public Policy applyTo(Policy policy) {
    if (rulings.isEmpty()) {
      return policy;
    }
    UnaryOperator<@Nullable FixedResponse> maintenance = maintenance();
    return policy
        .withEachLimit(this::applyTo)
        .withEachRoute(route -> applyTo(route, maintenance))
        .withMaintenance(maintenance.apply(policy.maintenance()));
  }

  /** The clients that {@code abuse} may not flag. */
  public Set<FlaggedClient> spared() {
    return rulings.keySet().stream()
        .filter(subject -> subject.kind() == OverriddenSetting.SPARED)
        .map(subject -> FlaggedClient.parse(subject.name()))
        .collect(Collectors.toSet());
  }

  /** Holds each breaker that is overridden, and lets go of any other. */
  public void holdBreakers(CompiledPolicy compiledPolicy, long now) {
    for (CompiledRoute route : compiledPolicy.routes()) {
      BreakerStateMachine breaker = route.breaker();
      if (breaker != null) {
        Object value = value(OverriddenSetting.BREAKER, route.route().name());
        BreakerState state = "open".equals(value) ? BreakerState.OPEN : BreakerState.CLOSED;
        breaker.hold(value == null ? null : state, now);
      }
    }
  }

  /**
   * Reads a response as a policy's {@code maintenance} is read, but with no references.
   *
   * @throws IllegalArgumentException with a cause to show to the user
   */
  static FixedResponse maintenanceResponse(Object value) {
    if (value.equals(Map.of())) {
      return USUAL_MAINTENANCE;
    }
    String text = StructuredOutput.json(Map.of("maintenance", value)).replace("${", "$${");
    try {
      return requireNonNull(
          PolicyLoader.loadReceived(text, "body", name -> null).policy().maintenance());
    } catch (PolicyException e) {
      throw new IllegalArgumentException(e.problems().get(0).cause(), e);
    }
  }

  /** What each level's response becomes. Plain {@code true} keeps one that the policy gives. */
  private UnaryOperator<@Nullable FixedResponse> maintenance() {
    Object value = value(OverriddenSetting.MAINTENANCE, "");
    if (value == null) {
      return written -> written;
    }
    if (value instanceof Boolean on) {
      return written -> on ? requireNonNullElse(written, USUAL_MAINTENANCE) : null;
    }
    FixedResponse response = maintenanceResponse(value);
    return written -> response;
  }

  private Route applyTo(Route route, UnaryOperator<@Nullable FixedResponse> maintenance) {
    boolean enabled =
        value(OverriddenSetting.ENABLED, route.name()) instanceof Boolean on ? on : route.enabled();
    return route.withEnabled(enabled).withMaintenance(maintenance.apply(route.maintenance()));
  }

  private Limit applyTo(Limit limit) {
    Object mode = value(OverriddenSetting.MODE, limit.fullName());
    return mode == null ? limit : limit.withShadow(mode.equals("shadow"));
  }

  private @Nullable Object value(OverriddenSetting kind, String name) {
    OverrideEntry ruling = rulings.get(new OverrideTarget(kind, name));
    return ruling == null ? null : ruling.value();
  }
}
