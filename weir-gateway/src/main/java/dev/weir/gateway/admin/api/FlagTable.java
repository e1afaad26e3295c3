package dev.weir.gateway.admin.api;

import dev.weir.abuse.Flag;
import dev.weir.engine.LimitPlan;
import dev.weir.engine.Plan;
import dev.weir.explain.PolicyWords;
import dev.weir.gateway.admin.api.Selection.Rank;
import dev.weir.json.Outline;
import dev.weir.policy.Abuse;
import dev.weir.policy.Limit;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The callers that {@code abuse} has flagged on this node, newest first. */
record FlagTable(Node node, long now) implements Selection.Table<Flag> {
  /** The setting and its flags; null if the policy lacks it. */
  @Nullable Outline outline(Plan plan, Selection selection) {
    Abuse abuse = plan.policy().abuse();
    if (abuse == null) {
      return null;
    }
    Limit limit =
        plan.limits().stream().filter(LimitPlan::isForFlagged).findAny().orElseThrow().limit();
    Selection.Shown shown = selection.from(this);
    return new Outline()
        .with("mode", limit.shadow() ? "shadow" : "enforce")
        .with("rate", plan.policy().shown(PolicyWords.rate(limit.rate(), limit.algorithm())))
        .with("for", PolicyWords.duration(abuse.lasts()))
        .with("matched", shown.matched())
        .with("flags", shown.rows());
  }

  @Override
  public List<Flag> all() {
    return node.flags().standing(now).stream()
        .sorted(Comparator.comparingLong(Flag::raisedAt).reversed().thenComparing(Flag::caller))
        .toList();
  }

  @Override
  public String name(Flag flag) {
    return flag.caller().toString();
  }

  @Override
  public Rank rank(Flag flag) {
    return new Rank(false, (double) (flag.refusals() + flag.shadowRefusals()));
  }

  @Override
  public Outline row(Flag flag) {
    return new Outline()
        .with("caller", name(flag))
        .with("reason", flag.reason())
        .with("flagged_at", node.clock().epochMillisAt(flag.raisedAt()))
        .with("expires_at", node.clock().epochMillisAt(flag.expiresAt()))
        .with("refused", flag.refusals())
        .with("shadow_refused", flag.shadowRefusals());
  }
}
