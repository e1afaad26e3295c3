package dev.weir.engine;

import java.util.Comparator;
import java.util.List;

/** The limits that a request meets, in the order in which they are charged. */
final class LimitList {
  static final LimitPlan[] NONE = {};

  /** The enforced limits, then those in shadow, each in the policy's order. */
  final LimitPlan[] forRequests;

  final LimitPlan[] forPreflights;

  /** A preflight meets {@code preflights} alone, and only where requests are limited. */
  LimitList(List<LimitPlan> limits, LimitPlan preflights) {
    forRequests =
        limits.stream()
            .sorted(Comparator.comparing(plan -> plan.limit().shadow()))
            .toArray(LimitPlan[]::new);
    boolean isLimited = limits.stream().anyMatch(plan -> !plan.limit().shadow());
    forPreflights = isLimited ? new LimitPlan[] {preflights} : NONE;
  }
}
