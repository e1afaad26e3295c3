package dev.weir.engine.route;

import dev.weir.access.CompiledAccess;
import dev.weir.engine.limit.CompiledLimit;
import org.jspecify.annotations.Nullable;

/** What a request with no route meets, in place of the same parts of a {@link CompiledRoute}. */
public final class UnroutedRequestRules {
  /** The enforced limits, then those in shadow. */
  public final CompiledLimit[] limits;

  /** Whether any of them depends on a request's token. */
  public final boolean readsClaims;

  /** Null if anyone may pass. */
  public final @Nullable CompiledAccess access;

  UnroutedRequestRules(
      CompiledLimit[] limits, boolean readsClaims, @Nullable CompiledAccess access) {
    this.access = access;
    this.limits = limits;
    this.readsClaims = readsClaims;
  }
}
