package dev.weir.gateway.source;

import dev.weir.gateway.Gateway;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a policy is kept. Thread-safe. No exception's message holds a secret. */
public interface PolicySource extends AutoCloseable {
  /** A text that has been stored, and the way to put back what it replaced. */
  interface RevertibleWrite {
    PolicyContent held();

    /** Does nothing if the source has changed again. */
    void undo() throws IOException;
  }

  /** Labels problems; relative paths in the policy start beside it. */
  String name();

  /** For the status page. Never blocks. */
  default String describe() {
    return name();
  }

  /** Never blocks. */
  boolean writable();

  /** Whether other gateways may be serving a text that this one has refused. */
  default boolean isShared() {
    return false;
  }

  /** What it held at the last look. It has looked once by the time that it is built. */
  PolicyContent held();

  /**
   * Whether this may be a part of a text, whose writer has stalled. Once not, watchers are
   * notified.
   */
  default boolean isProvisional(PolicyContent held) {
    return false;
  }

  /** What to start with if {@link #held} will not do. */
  default @Nullable PolicyContent lastGood() {
    return null;
  }

  /** From now on shows its own health in this gateway's metrics and events. */
  default void reportTo(Gateway gateway) {}

  /** From now on runs this, with no lock held, whenever {@link #held} may have changed. */
  void watch(Runnable changed);

  /** Notes that this text now serves, and gives its version. */
  PolicyVersion serving(PolicyContent held);

  /** Newest first. */
  List<PolicyVersion> versions() throws IOException;

  /** Null if there is no such version. */
  @Nullable SavedPolicy version(long number) throws IOException;

  /**
   * Makes this what the source holds: a new text, or one with its version from the history.
   *
   * @param base what the source must still hold; null to replace anything
   * @throws PolicyConflictException if it holds something else
   * @throws PolicyRejectedException if this source cannot hold such a text
   */
  RevertibleWrite store(PolicyContent next, @Nullable PolicyContent base)
      throws IOException, PolicyRejectedException;

  @Override
  void close();
}
