package dev.weir.engine.route;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.LimitInputs;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The limits that a request meets, in the order in which they are charged. */
public final class RouteLimits {
  public static final CompiledLimit[] NONE = {};

  /** The enforced limits, then those in shadow, each in the policy's order. */
  public final CompiledLimit[] forRequests;

  private final CompiledLimit[] forPreflights;

  /** A preflight meets {@code preflights} only where requests are limited. */
  public RouteLimits(List<CompiledLimit> limits, CompiledLimit preflights) {
    forRequests =
        limits.stream()
            .sorted(Comparator.comparing(compiledLimit -> compiledLimit.limit().shadow()))
            .toArray(CompiledLimit[]::new);
    boolean isLimited = limits.stream().anyMatch(compiledLimit -> !compiledLimit.limit().shadow());
    forPreflights = isLimited ? new CompiledLimit[] {preflights} : NONE;
  }

  /** A rate of zero applies too, unless Weir answers: any request can look like a preflight. */
  public CompiledLimit[] forPreflight(LimitInputs inputs, boolean local) {
    if (local) {
      return forPreflights;
    }
    return Stream.concat(
            Stream.of(forPreflights), Stream.of(forRequests).filter(limit -> limit.forbids(inputs)))
        .toArray(CompiledLimit[]::new);
  }
}
