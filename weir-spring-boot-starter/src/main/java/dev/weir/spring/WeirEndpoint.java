package dev.weir.spring;

import dev.weir.breaker.BreakerStateMachine;
import dev.weir.embedded.EmbeddedPolicy;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.guard.EmbeddedWeir;
import dev.weir.share.SharedStore;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** The actuator's view of the policy and its state. It shows no client's key. */
@Endpoint(id = "weir")
public final class WeirEndpoint {
  private final EmbeddedWeir weir;

  WeirEndpoint(EmbeddedWeir weir) {
    this.weir = weir;
  }

  /**
   * The policy's source and hash, the last reload's error, and each limit, breaker and upstream.
   */
  @ReadOperation
  public Map<String, Object> status() {
    EmbeddedPolicy embedded = weir.engine().current();
    CompiledPolicy compiled = embedded.compiled();
    Map<String, Object> status = new LinkedHashMap<>();
    status.put("policy", Map.of("source", weir.source(), "hash", compiled.policy().hash()));
    String error = weir.reloadError();
    if (error != null) {
      status.put("reload_error", error);
    }
    status.put("unhonoured", embedded.unsupportedRules());
    SharedStore store = weir.engine().store();
    status.put("store", store == null ? "none" : store.isUp() ? "up" : "away");
    Map<String, Object> limits = new LinkedHashMap<>();
    compiled.limits().forEach(limit -> limits.put(limit.limit().fullName(), counts(limit)));
    status.put("limits", limits);
    Map<String, Object> breakers = new LinkedHashMap<>();
    for (CompiledRoute route : compiled.routes()) {
      BreakerStateMachine breaker = route.breaker();
      if (breaker != null) {
        breakers.put(route.route().name(), breaker.state(weir.engine().nanos()).label());
      }
    }
    status.put("breakers", breakers);
    Map<String, Object> gates = new LinkedHashMap<>();
    compiled
        .gates()
        .forEach(
            (name, gate) ->
                gates.put(
                    name,
                    Map.of(
                        "limit",
                        gate.limit(),
                        "in_flight",
                        gate.inFlight(),
                        "waiting",
                        gate.waiting())));
    status.put("concurrency", gates);
    return status;
  }

  private static Map<String, Long> counts(CompiledLimit limit) {
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("keys", limit.keys());
    for (CompiledLimit.LimitOutcome result : CompiledLimit.LimitOutcome.values()) {
      counts.put(LimitAndBreakerMeters.label(result), limit.decisions(result));
    }
    return counts;
  }
}
