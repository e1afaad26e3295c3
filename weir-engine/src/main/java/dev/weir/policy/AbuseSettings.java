package dev.weir.policy;

import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code abuse} setting, less its limit. That is among the top level's, where {@link
 * MatchConditions#FLAGGED} marks it.
 *
 * @param lasts how long a flag stands after it is raised, or after its caller last went over
 */
public record AbuseSettings(Duration lasts, List<IpNetwork> exemptIps, Set<String> exemptClients) {
  /** The full name of the limit that flagged callers meet. */
  public static final String LIMIT = "abuse";

  /** Either is enough. */
  public boolean exempts(@Nullable String client, @Nullable IpAddress address) {
    return (client != null && exemptClients.contains(client))
        || (address != null && IpNetwork.anyContains(exemptIps, address));
  }

  /** Whether this is the limit that flagged callers meet, and no user's of the same name. */
  public static boolean owns(Limit limit) {
    return MatchConditions.FLAGGED.equals(limit.when());
  }

  /** The policy as it would be without the setting. */
  public static Policy removedFrom(Policy policy) {
    if (policy.abuse() == null) {
      return policy;
    }
    List<Route> routes =
        policy.routes().stream().map(r -> Copies.with(r, "limits", others(r.limits()))).toList();
    Policy result = Copies.with(policy, "limits", others(policy.limits()));
    return Copies.with(Copies.with(result, "routes", routes), "abuse", null);
  }

  private static List<Limit> others(List<Limit> limits) {
    return limits.stream().filter(limit -> !owns(limit)).toList();
  }
}
