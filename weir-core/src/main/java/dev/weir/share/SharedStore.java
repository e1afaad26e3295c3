package dev.weir.share;

import dev.weir.limit.Store;
import java.util.function.Consumer;

/** A store that a fleet shares, which may be away. Every charge has a {@code sharedKey}. */
public interface SharedStore extends Store, AutoCloseable {
  /**
   * A service that opens a store, waiting for it a moment at most. {@code log} hears when it comes
   * and goes, and why.
   */
  interface Opener {
    SharedStore open(StoreSettings settings, Consumer<String> log);
  }

  StoreControls controls();

  boolean isUp();

  /** Calls made to the server, ever. */
  long calls();

  /** Gives back what it holds, as far as it can within a moment. */
  @Override
  void close();
}
