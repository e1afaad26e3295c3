package dev.weir.tune;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.loader.edit.LimitNumberEditor;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.SurgeSettings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A policy under other settings: as records for the simulator, and as text for its owner. */
final class TunedPolicyVariants {
  private final Policy enforced;
  private final LimitNumberEditor numbers;
  private final Map<String, Limit> limits = new LinkedHashMap<>();

  TunedPolicyVariants(Policy policy, LimitNumberEditor numbers) {
    this.enforced = policy.withEachLimit(limit -> limit.withShadow(false).withoutLearning());
    this.numbers = numbers;
    enforced.allLimits().forEach(limit -> limits.put(limit.fullName(), limit));
  }

  /** The policy as given, with nothing in shadow and no rate that follows a forecast. */
  Policy enforced() {
    return enforced;
  }

  /** What loading {@link #text} would give as {@link #enforced}, and far sooner. */
  Policy policy(List<TunableParameter> parameters, long[] setting) {
    Map<String, Limit> turned = new HashMap<>(limits);
    for (int d = 0; d < setting.length; d++) {
      TunableParameter parameter = parameters.get(d);
      long value = setting[d];
      parameter
          .limits()
          .forEach(
              name -> turned.computeIfPresent(name, (key, old) -> turn(old, parameter, value)));
    }
    return enforced.withEachLimit(limit -> turned.getOrDefault(limit.fullName(), limit));
  }

  String text(List<TunableParameter> parameters, long[] setting) {
    Map<LimitNumberEditor.NumberPosition, Long> changed = new HashMap<>();
    for (int d = 0; d < setting.length; d++) {
      if (setting[d] != parameters.get(d).given()) {
        changed.put(parameters.get(d).digits(), setting[d]);
      }
    }
    return numbers.with(changed);
  }

  private Limit turn(Limit limit, TunableParameter parameter, long value) {
    Rate old = limit.rate();
    if (parameter.key() == TunableParameter.TunableKey.BURST) {
      return limit.withRate(new Rate(old.count(), old.period(), value));
    }
    boolean ownBurst =
        limit.algorithm() == Algorithm.LEAKY_BUCKET || numbers.has(limit.fullName(), "burst");
    Limit turned = limit.withRate(new Rate(value, old.period(), ownBurst ? old.burst() : value));
    SurgeSettings surge = limit.surge();
    return surge == null
        ? turned
        : turned.withSurge(
            new SurgeSettings(
                surge.rate(), surge.times() * old.count() / value, surge.over(), surge.window()));
  }
}
