package dev.weir.gateway.decision;

import dev.weir.policy.Policy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What one policy needs of the proxies that ask. Each way of falling short is reported once. */
final class RequiredDecisionAttributes {
  private final Set<DecisionRequestAttribute> read;
  private final Set<DecisionRequestAttribute> routing;
  private final Consumer<String> warnings;
  private final Set<Object> reported = ConcurrentHashMap.newKeySet();
  private final String waiting;

  RequiredDecisionAttributes(Policy policy, Consumer<String> warnings) {
    this.read = DecisionRequestAttribute.readBy(policy);
    this.routing = DecisionRequestAttribute.routing(policy);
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
  boolean missesHeader(DecisionRequestAttribute attribute) {
    if (read.contains(attribute) && reported.add(attribute.header)) {
      warnings.accept(
          "A /check had no %s, which the policy needs, so it got 400. Have the proxy send it."
              .formatted(attribute.header));
    }
    return read.contains(attribute);
  }

  /** Notes that a call lacks this fact, and says whether its route then cannot be known. */
  boolean missesEntry(DecisionRequestAttribute attribute) {
    boolean lost = routing.contains(attribute);
    if (read.contains(attribute) && reported.add(attribute.entry)) {
      String effect =
          lost
              ? "only the top-level limits apply to such calls"
              : "limits that read it cannot tell such calls apart";
      warnings.accept(
          "A rate limit call had no '%s' entry, so %s. Add it to Envoy's actions."
              .formatted(attribute.entry, effect));
    }
    return lost;
  }

  /** Notes a call from a proxy that does not wait. */
  void cannotWait() {
    if (!waiting.isEmpty() && reported.add(waiting)) {
      warnings.accept(
          "Envoy does not wait, so its calls are refused where 'wait' would hold them: " + waiting);
    }
  }
}
