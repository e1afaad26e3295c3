package dev.weir.event;

import java.util.Locale;

/**
 * A change of state. No text here may hold a secret.
 *
 * @param subject the route, upstream or limit that changed; empty for the whole node
 * @param trigger why, in plain words
 * @param effect what holds from now on, such as {@code open} or {@code ejected}
 * @param atNanos when it took effect, which may be before it was noticed
 */
public record StateChangeEvent(
    EventKind kind, String subject, String trigger, String effect, long atNanos) {
  public enum EventKind {
    BREAKER,
    SERVER,
    STORE,
    RELOAD,
    SURGE,
    LEARN,
    LOAD,
    ABUSE,
    OVERRIDE,
    ADMIN,
    ETCD,
    /** A policy store from a plugin. */
    SOURCE;

    /** The kind under which the policy store of this name reports its health. */
    public static EventKind ofPolicyStore(String name) {
      return name.equals(ETCD.label()) ? ETCD : SOURCE;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
