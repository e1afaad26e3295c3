package dev.weir.route;

import dev.weir.limit.Algorithm;
import dev.weir.policy.Limit;
import dev.weir.policy.Route;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Whether a client would gain by being sent down one route and not another. */
final class RouteLimitComparison {
  private RouteLimitComparison() {}

  /** An enforced limit of {@code from} that {@code to} has nothing as tight as; null if none. */
  static @Nullable Limit escaped(Route from, Route to) {
    for (Limit limit : from.limits()) {
      if (!limit.shadow() && to.limits().stream().noneMatch(other -> standsIn(other, limit))) {
        return limit;
      }
    }
    return null;
  }

  private static boolean standsIn(Limit other, Limit limit) {
    return other.fullName().equals(limit.fullName())
        || (!other.shadow()
            && (other.algorithm() == Algorithm.IN_FLIGHT)
                == (limit.algorithm() == Algorithm.IN_FLIGHT)
            && (other.when() == null || Objects.equals(other.when(), limit.when()))
            && pace(other) <= pace(limit));
  }

  private static double pace(Limit limit) {
    return (double) limit.rate().count() / limit.rate().period().nanos() / limit.cost();
  }
}
