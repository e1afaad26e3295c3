package dev.weir.engine.limit;

import dev.weir.identity.KeyInputs;
import dev.weir.route.RequestOrigin;
import org.jspecify.annotations.Nullable;

/** What a limit reads of a request: the parts of its key, and what decides whether it applies. */
public interface LimitInputs extends KeyInputs {
  /** The {@link #keyOwner} of a request whose keys count against nobody's share. */
  long NO_OWNER = 0;

  RequestOrigin origin();

  /** Null unless another proxy asks about the request. */
  @Nullable DecisionQuery query();

  /** Whether {@code abuse} has flagged the client, in shadow too. */
  boolean isFlagged();

  /** Who pays for the keys that the request adds to a table, or {@link #NO_OWNER}. */
  long keyOwner();
}
