package dev.weir.gateway.admin.api;

import dev.weir.abuse.AbuseFlag;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.explain.SettingFormatter;
import dev.weir.gateway.admin.api.StatusTableRowSelector.RowRank;
import dev.weir.json.StructuredOutput;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.Limit;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The clients that {@code abuse} has flagged on this node, newest first. */
record AbuseFlagStatusTable(AdminGatewayState node, long now)
    implements StatusTableRowSelector.StatusTable<AbuseFlag> {
  /** The setting and its flags; null if the policy lacks it. */
  @Nullable StructuredOutput outline(CompiledPolicy policy, StatusTableRowSelector selection) {
    AbuseSettings abuse = policy.policy().abuse();
    if (abuse == null) {
      return null;
    }
    Limit limit =
        policy.limits().stream()
            .filter(CompiledLimit::isForFlagged)
            .findAny()
            .orElseThrow()
            .limit();
    StatusTableRowSelector.SelectedRows shown = selection.from(this);
    return new StructuredOutput()
        .with("mode", limit.shadow() ? "shadow" : "enforce")
        .with("rate", policy.policy().shown(SettingFormatter.rate(limit.rate(), limit.algorithm())))
        .with("for", SettingFormatter.duration(abuse.lasts()))
        .with("matched", shown.matched())
        .with("flags", shown.rows());
  }

  @Override
  public List<AbuseFlag> all() {
    return node.flags().active(now).stream()
        .sorted(
            Comparator.comparingLong(AbuseFlag::raisedAt)
                .reversed()
                .thenComparing(AbuseFlag::client))
        .toList();
  }

  @Override
  public String name(AbuseFlag flag) {
    return flag.client().toString();
  }

  @Override
  public RowRank rank(AbuseFlag flag) {
    return new RowRank(false, (double) (flag.refusals() + flag.shadowRefusals()));
  }

  @Override
  public StructuredOutput row(AbuseFlag flag) {
    return new StructuredOutput()
        .with("caller", name(flag))
        .with("reason", flag.reason())
        .with("flagged_at", node.clock().epochMillisAt(flag.raisedAt()))
        .with("expires_at", node.clock().epochMillisAt(flag.expiresAt()))
        .with("refused", flag.refusals())
        .with("shadow_refused", flag.shadowRefusals());
  }
}
