package dev.weir.gateway.decision;

import dev.weir.policy.Policy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What one policy needs of its askers. Each way of falling short is reported once. */
final class RequiredAttributes {
  private final Set<ForwardedAttribute> read;
  private final Set<ForwardedAttribute> routing;
  private final Consumer<String> warnings;
  private final Set<Object> reported = ConcurrentHashMap.newKeySet();
  private final String waiting;

  RequiredAttributes(Policy policy, Consumer<String> warnings) {
    this.read = ForwardedAttribute.readBy(policy);
    this.routing = ForwardedAttribute.routing(policy);
    this.warnings = warnings;
    this.waiting =
        String.join(
            ", ",
            Stream.concat(
                    policy.limits().stream(),
                    policy.routes().stream().flatMap(route -> route.limits().stream()))
                .filter(limit -> !limit.maxWait().isZero())
                .map(limit -> limit.fullName())
                .distinct()
                .toList());
  }

  /** Notes that a {@code /check} lacks this fact, and says whether the policy reads it. */
  boolean missesHeader(ForwardedAttribute fact) {
    if (read.contains(fact) && reported.add(fact.header)) {
      warnings.accept(
          "A /check had no %s, which the policy needs, so it got 400. Have the proxy send it."
              .formatted(fact.header));
    }
    return read.contains(fact);
  }

  /** Notes that a call lacks this fact, and says whether its route then cannot be known. */
  boolean missesEntry(ForwardedAttribute fact) {
    boolean lost = routing.contains(fact);
    if (read.contains(fact) && reported.add(fact.entry)) {
      String effect =
          lost
              ? "only the top-level limits apply to such calls"
              : "limits that read it cannot tell such calls apart";
      warnings.accept(
          "A rate limit call had no '%s' entry, so %s. Add it to Envoy's actions."
              .formatted(fact.entry, effect));
    }
    return lost;
  }

  /** Notes a call from an asker that does not wait. */
  void cannotWait() {
    if (!waiting.isEmpty() && reported.add(waiting)) {
      warnings.accept(
          "Envoy does not wait, so its calls are refused where 'wait' would hold them: " + waiting);
    }
  }
}
