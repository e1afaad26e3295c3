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
 * @param lasts how long a flag stays active after it is raised, or after its client last went over
 */
public record AbuseSettings(Duration lasts, List<IpNetwork> exemptIps, Set<String> exemptClients) {
  /** The full name of the limit that flagged clients meet. */
  public static final String LIMIT = "abuse";

  /** Either is enough. */
  public boolean exempts(@Nullable String client, @Nullable IpAddress address) {
    return (client != null && exemptClients.contains(client))
        || (address != null && IpNetwork.anyContains(exemptIps, address));
  }

  /** Whether this is the limit that flagged clients meet, and no user's of the same name. */
  public static boolean owns(Limit limit) {
    return MatchConditions.FLAGGED.equals(limit.when());
  }
}
