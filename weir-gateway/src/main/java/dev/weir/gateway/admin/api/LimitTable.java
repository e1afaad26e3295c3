package dev.weir.gateway.admin.api;

import dev.weir.caller.RecentCallers;
import dev.weir.engine.LimitPlan;
import dev.weir.engine.Plan;
import dev.weir.explain.PolicyWords;
import dev.weir.gateway.admin.api.Selection.Rank;
import dev.weir.gateway.metrics.Samples;
import dev.weir.gateway.override.Overlay;
import dev.weir.gateway.override.Subject.Kind;
import dev.weir.json.Outline;
import dev.weir.policy.Limit;
import dev.weir.scale.Learned;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status's limits, with their foremost callers. */
record LimitTable(Plan plan, Overlay overlay, long now) implements Selection.Table<LimitPlan> {
  private static final int CALLERS_SHOWN = 10;

  @Override
  public List<LimitPlan> all() {
    return plan.limits();
  }

  @Override
  public String name(LimitPlan limit) {
    return limit.limit().fullName();
  }

  @Override
  public Rank rank(LimitPlan limit) {
    return new Rank(
        overlay.has(Kind.MODE, name(limit)) || !limit.keyWatch().refused().isEmpty(now),
        (double)
            (limit.decisions(LimitPlan.Result.ALLOWED)
                + limit.decisions(LimitPlan.Result.REFUSED)));
  }

  @Override
  public Outline row(LimitPlan each) {
    Limit limit = each.limit();
    Outline decisions = new Outline();
    for (LimitPlan.Result result : LimitPlan.Result.values()) {
      decisions.with(Samples.label(result), each.decisions(result));
    }
    return new Outline()
        .with("name", limit.fullName())
        .with("mode", limit.shadow() ? "shadow" : "enforce")
        .with("algorithm", limit.algorithm().label())
        .with("rate", plan.policy().shown(PolicyWords.rate(limit.rate(), limit.algorithm())))
        .with("learn", learn(each.learned()))
        .with("per", each.keyReader().sources().stream().map(plan.policy()::shown).toList())
        .with("shared", each.isShared())
        .with("decisions", decisions)
        .with("busiest", callers(each.keyWatch().busiest()))
        .with("most_refused", callers(each.keyWatch().refused()));
  }

  private @Nullable Outline learn(@Nullable Learned learned) {
    if (learned == null) {
      return null;
    }
    Limit limit = learned.limit();
    return new Outline()
        .with("rate", plan.policy().shown(PolicyWords.rate(learned.rate(), limit.algorithm())))
        .with("min", plan.policy().shown(PolicyWords.count(learned.rule().min(), limit)))
        .with("max", plan.policy().shown(PolicyWords.count(learned.rule().max(), limit)))
        .with("following", learned.isFollowing())
        .with("steps", learned.history().known());
  }

  private List<Outline> callers(RecentCallers callers) {
    return callers.list(now).stream()
        .limit(CALLERS_SHOWN)
        .map(
            caller ->
                new Outline()
                    .with("key", caller.label())
                    .with("id", NamedKey.id(caller.fingerprint()))
                    .with("count", caller.count()))
        .toList();
  }
}
