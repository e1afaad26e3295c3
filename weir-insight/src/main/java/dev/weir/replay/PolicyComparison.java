package dev.weir.replay;

import java.util.List;

/**
 * What changes on going from another policy to a report's own. A request is gained if only the
 * report's policy allows it, and lost if only the other does.
 *
 * @param other the other policy's own figures
 * @param uncompared requests that only one of the two could judge
 * @param routes by a request's route under the report's policy or, if it has none, the other's;
 *     those that change most come first
 * @param notes what the comparison leaves out
 */
public record PolicyComparison(
    ReplayReport other,
    long uncompared,
    List<RouteChange> routes,
    ChangedClients gainers,
    ChangedClients losers,
    List<String> notes) {

  /** One route's requests, of which the other policy allows {@code allowedBefore}. */
  public record RouteChange(String route, long allowedBefore, long gained, long lost) {
    long allowedAfter() {
      return allowedBefore + gained - lost;
    }
  }

  /** How many clients gain more than they lose, or the reverse, and those that change most. */
  public record ChangedClients(long count, List<ClientChange> most) {}

  public record ClientChange(String client, long gained, long lost) {
    long net() {
      return gained - lost;
    }
  }

  long gained() {
    return routes.stream().mapToLong(RouteChange::gained).sum();
  }

  long lost() {
    return routes.stream().mapToLong(RouteChange::lost).sum();
  }
}
