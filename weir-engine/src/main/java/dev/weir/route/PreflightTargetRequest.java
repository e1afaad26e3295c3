package dev.weir.route;

import dev.weir.request.RequestView;

/** A request that has not been sent yet, so that the values of some of its headers are unknown. */
public abstract class PreflightTargetRequest implements RequestView {
  /** Whether it will have this header, with any value. */
  protected abstract boolean willHave(String header);

  /** Whether it may have this header, with any value, although it does not say so. */
  protected abstract boolean mayHave(String header);
}
