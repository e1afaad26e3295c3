package dev.weir.engine.route;

import dev.weir.engine.limit.CompiledLimit;

/** What a request with no route meets, in place of the same parts of a {@link CompiledRoute}. */
public final class UnroutedRules {
  /** The enforced limits, then those in shadow. */
  public final CompiledLimit[] limits;

  /** Whether any of them depends on a request's token. */
  public final boolean readsClaims;

  UnroutedRules(CompiledLimit[] limits, boolean readsClaims) {
    this.limits = limits;
    this.readsClaims = readsClaims;
  }
}
