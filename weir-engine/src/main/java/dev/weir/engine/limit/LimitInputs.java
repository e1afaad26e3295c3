package dev.weir.engine.limit;

import dev.weir.identity.LimitKeyInputs;
import dev.weir.route.ResolvedClientOrigin;
import org.jspecify.annotations.Nullable;

/** What a limit reads of a request: the parts of its key, and what decides whether it applies. */
public interface LimitInputs extends LimitKeyInputs {
  /** The {@link #keyOwner} of a request whose keys count against nobody's share. */
  long NO_OWNER = 0;

  ResolvedClientOrigin origin();

  /** Null unless another proxy asks about the request. */
  @Nullable DecisionServiceQuery query();

  /** Whether {@code abuse} has flagged the client, in shadow too. */
  boolean isFlagged();

  /** Who pays for the keys that the request adds to a table, or {@link #NO_OWNER}. */
  long keyOwner();
}
