package dev.weir.memory;

/**
 * The one figure that every cap on memory derives from, so that they cannot add up to more than the
 * process has. It is half of the heap that is left after Weir's own needs; the other half is for
 * the garbage collector, and for what is only estimated.
 */
public final class HeapBudget {
  private static final long OWN_BYTES = 24 << 20;
  private static final long LEAST_BYTES = 8 << 20;

  public static final long BYTES =
      Math.max(LEAST_BYTES, (Runtime.getRuntime().maxMemory() - OWN_BYTES) / 2);

  private HeapBudget() {}

  /** A cap that holds in a large heap, and is one part in so many of the budget in a small one. */
  public static long cap(long bytes, int parts) {
    return Math.min(bytes, BYTES / parts);
  }
}
