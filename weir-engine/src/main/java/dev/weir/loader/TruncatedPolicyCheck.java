package dev.weir.loader;

import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the signs that a policy may be only the first part of what its writer means to write. */
public final class TruncatedPolicyCheck {
  private TruncatedPolicyCheck() {}

  /**
   * Why the next policy should wait until its file is known to be complete; null if it need not.
   */
  public static @Nullable String suspect(LoadedPolicy serving, LoadedPolicy next) {
    Set<String> lost = protections(serving.policy());
    lost.removeAll(protections(next.policy()));
    if (lost.isEmpty() && !isCutShort(serving.text(), next.text())) {
      return null;
    }
    String what = lost.isEmpty() ? "its last settings" : lost.iterator().next();
    return ("was rewritten in place and has lost %s, so it applies once it has stayed the same for"
            + " %d s. A file that is renamed into place applies at once")
        .formatted(what, StableFileReader.PATIENCE_SECONDS);
  }

  /** Routes and limits, and what they count by or hand their writes to. */
  private static Set<String> protections(Policy policy) {
    Set<String> all = new LinkedHashSet<>();
    policy.routes().forEach(route -> all.add("route " + route.name()));
    policy.allLimits().forEach(limit -> all.add("limit " + limit.fullName()));
    for (Route route : policy.routes()) {
      String owner = " of route " + route.name();
      route.limits().forEach(limit -> all.add("limit " + limit.fullName() + owner));
      if (route.fallbacks().stream().anyMatch(Fallback.Queue.class::isInstance)) {
        all.add("the queue" + owner);
      }
    }
    addIf(all, policy.store() != null, "'store'");
    addIf(all, !policy.clients().from().isEmpty(), "'clients'");
    addIf(all, policy.clients().jwt() != null, "'jwt'");
    addIf(all, policy.abuse() != null, "'abuse'");
    return all;
  }

  private static void addIf(Set<String> all, boolean present, String name) {
    if (present) {
      all.add(name);
    }
  }

  private static boolean isCutShort(String whole, String text) {
    return whole.startsWith(text)
        && whole
            .substring(text.length())
            .lines()
            .anyMatch(line -> !line.isBlank() && !line.strip().startsWith("#"));
  }
}
