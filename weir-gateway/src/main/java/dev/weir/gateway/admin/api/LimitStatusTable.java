package dev.weir.gateway.admin.api;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.explain.SettingFormatter;
import dev.weir.gateway.admin.api.StatusTableRowSelector.RowRank;
import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.gateway.override.ActiveOverrides;
import dev.weir.gateway.override.OverrideTarget.OverriddenSetting;
import dev.weir.identity.RecentBusiestKeys;
import dev.weir.json.StructuredOutput;
import dev.weir.policy.Limit;
import dev.weir.scale.learn.LearnedRate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status's limits, with their top clients. */
record LimitStatusTable(CompiledPolicy policy, ActiveOverrides overlay, long now)
    implements StatusTableRowSelector.StatusTable<CompiledLimit> {
  private static final int CLIENTS_SHOWN = 10;

  @Override
  public List<CompiledLimit> all() {
    return policy.limits();
  }

  @Override
  public String name(CompiledLimit limit) {
    return limit.limit().fullName();
  }

  @Override
  public RowRank rank(CompiledLimit limit) {
    return new RowRank(
        overlay.has(OverriddenSetting.MODE, name(limit)) || !limit.topKeys().refused().isEmpty(now),
        (double)
            (limit.decisions(CompiledLimit.LimitOutcome.ALLOWED)
                + limit.decisions(CompiledLimit.LimitOutcome.REFUSED)));
  }

  @Override
  public StructuredOutput row(CompiledLimit each) {
    Limit limit = each.limit();
    StructuredOutput decisions = new StructuredOutput();
    for (CompiledLimit.LimitOutcome result : CompiledLimit.LimitOutcome.values()) {
      decisions.with(PrometheusSamples.label(result), each.decisions(result));
    }
    return new StructuredOutput()
        .with("name", limit.fullName())
        .with("mode", limit.shadow() ? "shadow" : "enforce")
        .with("algorithm", limit.algorithm().label())
        .with("rate", policy.policy().shown(SettingFormatter.rate(limit.rate(), limit.algorithm())))
        .with("learn", learn(each.learned()))
        .with("per", each.keyResolver().sources().stream().map(policy.policy()::shown).toList())
        .with("shared", each.isShared())
        .with("decisions", decisions)
        .with("busiest", clients(each.topKeys().busiest()))
        .with("most_refused", clients(each.topKeys().refused()));
  }

  private @Nullable StructuredOutput learn(@Nullable LearnedRate learned) {
    if (learned == null) {
      return null;
    }
    Limit limit = learned.limit();
    return new StructuredOutput()
        .with(
            "rate", policy.policy().shown(SettingFormatter.rate(learned.rate(), limit.algorithm())))
        .with("min", policy.policy().shown(SettingFormatter.count(learned.rule().min(), limit)))
        .with("max", policy.policy().shown(SettingFormatter.count(learned.rule().max(), limit)))
        .with("following", learned.isFollowing())
        .with("steps", learned.history().known());
  }

  private List<StructuredOutput> clients(RecentBusiestKeys clients) {
    return clients.list(now).stream()
        .limit(CLIENTS_SHOWN)
        .map(
            client ->
                new StructuredOutput()
                    .with("key", client.label())
                    .with("id", CounterKeyQuery.id(client.fingerprint()))
                    .with("count", client.count()))
        .toList();
  }
}
