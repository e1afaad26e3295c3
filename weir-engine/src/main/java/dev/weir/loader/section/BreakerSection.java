package dev.weir.loader.section;

import dev.weir.breaker.BreakerSettings;
import dev.weir.breaker.BreakerTrigger;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.HttpStatusSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A route's breaker, and its reasons to open. */
final class BreakerSection {
  private static final SettingType<Integer> CALLS = NumberTypes.smallCount(1, 1_000_000);

  private static final SettingKey<Integer> CONSECUTIVE_FAILURES =
      SettingKey.of(
          "consecutive_failures",
          CALLS,
          "This many calls in a row failed. `min_calls` does not apply.");
  private static final SettingKey<Double> ERROR_RATE =
      SettingKey.of("error_rate", NumberTypes.PERCENT, "This share of the window's calls failed.")
          .mistakenFor("failure_rate");
  private static final SettingKey<Double> SLOW_RATE =
      SettingKey.of(
          "slow_rate",
          NumberTypes.PERCENT,
          "This share of the window's calls took `slow` or longer.");
  private static final SettingKey<Duration> SLOW =
      SettingKey.of("slow", DurationTypes.POSITIVE, "What `slow_rate` counts as slow.");
  private static final SettingKey<Duration> MEAN_LATENCY =
      SettingKey.of(
          "mean_latency", DurationTypes.POSITIVE, "The window's calls took this long on average.");
  private static final SettingKey<Duration> FOR =
      SettingKey.of(
              "for",
              DurationTypes.OR_ZERO,
              "How long the conditions must hold without a break. A breaker's is the default for its entries.")
          .orElse("0s");
  private static final SettingKey<Double> SMOOTHING =
      SettingKey.of(
          "smoothing",
          NumberTypes.positive(1),
          "Weights `error_rate` exponentially, with this weight for the newest window. A breaker's is the default for its entries.");
  private static final List<SettingKey<?>> CONDITIONS =
      List.of(CONSECUTIVE_FAILURES, ERROR_RATE, SLOW_RATE, SLOW, MEAN_LATENCY);
  private static final SectionSettingType TRIGGER =
      new SectionSettingType(
          "trigger",
          "an entry of 'open_when'",
          "One reason to open: all of its conditions at once. Each holds at its threshold.",
          SettingKey.all(CONDITIONS, List.of(FOR, SMOOTHING)));

  private static final SettingKey<BreakerSettings.BreakerWindow> WINDOW =
      SettingKey.of(
              "window",
              RateTypes.WINDOW,
              "The calls that are judged: those of the last `60s`, say, or the last `100 calls`.")
          .orElse(BreakerSettings.DEFAULT_WINDOW.toSeconds() + "s");
  private static final SettingKey<Integer> MIN_CALLS =
      SettingKey.of(
          "min_calls",
          CALLS,
          "Calls that the window must hold before a rate or a mean is judged. The default is "
              + BreakerSettings.DEFAULT_MIN_CALLS
              + ", or all of a smaller window.");
  private static final SettingKey<List<SectionValues>> OPEN_WHEN =
      SettingKey.of(
          "open_when",
          TRIGGER.oneOrMore(),
          "The breaker opens when any of these holds. The default is `error_rate: 50%`.");
  private static final SettingKey<Duration> OPEN_FOR =
      SettingKey.of("open_for", DurationTypes.POSITIVE, "How long it stays open before it probes.")
          .orElse(BreakerSettings.DEFAULT_OPEN_FOR.toSeconds() + "s")
          .mistakenFor("cooldown", "timeout");
  private static final SettingKey<Integer> PROBES =
      SettingKey.of(
              "probes",
              NumberTypes.smallCount(1, 1000),
              "Calls in flight at once while it is half-open.")
          .orElse(Integer.toString(BreakerSettings.DEFAULT_PROBES));
  private static final SettingKey<Integer> CLOSE_AFTER =
      SettingKey.of("close_after", CALLS, "Good probes that close it.")
          .orElse(Integer.toString(BreakerSettings.DEFAULT_CLOSE_AFTER));
  static final SettingKey<HttpStatusSet> FAILURE_ON =
      SettingKey.of(
              "failure_on",
              HttpTypes.STATUSES,
              "The statuses that are failures. Connect errors, timeouts and broken responses always are.")
          .orElse("5xx");
  static final SettingKey<ValueWithPosition<String>> WATCH =
      SettingKey.of(
          "watch",
          NameTypes.ANY.located(),
          "A group whose calls are judged instead of the route's own.");

  static final SettingKey<SectionValues> BREAKER =
      SettingKey.of(
              "breaker",
              new SectionSettingType(
                      "breaker",
                      "a breaker",
                      "Stops calling an upstream that is failing or slow. Each route has its own.",
                      List.of(
                          WINDOW,
                          MIN_CALLS,
                          OPEN_WHEN,
                          OPEN_FOR,
                          PROBES,
                          CLOSE_AFTER,
                          FAILURE_ON,
                          WATCH,
                          FOR,
                          SMOOTHING))
                  .orSwitch(),
              "`true` or `{}` gives a breaker with the defaults; `false` opts out of the group's.")
          .mistakenFor("circuit_breaker");

  private BreakerSection() {}

  static BreakerPolicy breaker(SectionValues values) {
    BreakerSettings.BreakerWindow window = values.get(WINDOW);
    int most = window instanceof BreakerSettings.CallWindow last ? last.calls() : Integer.MAX_VALUE;
    int minCalls = values.get(MIN_CALLS, Math.min(BreakerSettings.DEFAULT_MIN_CALLS, most));
    if (minCalls > most) {
      values
          .slot(MIN_CALLS)
          .error("the window never holds so many calls; lower it, or widen 'window'");
    }
    ValueWithPosition<String> watch = values.find(WATCH);
    return new BreakerPolicy(
        new BreakerSettings(
            window,
            minCalls,
            triggers(values),
            values.get(OPEN_FOR),
            values.get(PROBES),
            values.get(CLOSE_AFTER)),
        values.get(FAILURE_ON),
        watch == null ? null : watch.value());
  }

  private static List<BreakerTrigger> triggers(SectionValues breaker) {
    List<SectionValues> entries = breaker.find(OPEN_WHEN);
    if (entries == null) {
      return List.of(trigger(breaker, BreakerSettings.DEFAULT_ERROR_RATE));
    }
    List<BreakerTrigger> triggers = new ArrayList<>();
    boolean noErrorRate = true;
    for (SectionValues entry : entries) {
      check(entry);
      noErrorRate &= entry.lacks(ERROR_RATE);
      triggers.add(trigger(entry.over(breaker), entry.get(ERROR_RATE, 0.0)));
    }
    if (noErrorRate && breaker.has(SMOOTHING)) {
      breaker.slot(SMOOTHING).keyError("'smoothing' needs an 'error_rate' in 'open_when'");
    }
    return List.copyOf(triggers);
  }

  private static BreakerTrigger trigger(SectionValues values, double errorRate) {
    return new BreakerTrigger(
        values.get(CONSECUTIVE_FAILURES, 0),
        errorRate,
        errorRate == 0 ? 0 : values.get(SMOOTHING, 0.0),
        values.get(SLOW_RATE, 0.0),
        values.get(SLOW, Duration.ZERO),
        values.get(MEAN_LATENCY, Duration.ZERO),
        values.get(FOR));
  }

  private static void check(SectionValues entry) {
    if (CONDITIONS.stream().allMatch(entry::lacks)) {
      entry.slot().error("an entry needs a condition, such as 'error_rate: 50%'");
      return;
    }
    needs(entry, SLOW_RATE, SLOW, "1s");
    needs(entry, SLOW, SLOW_RATE, "50%");
    needs(entry, SMOOTHING, ERROR_RATE, "50%");
  }

  private static void needs(
      SectionValues entry, SettingKey<?> setting, SettingKey<?> partner, String example) {
    if (entry.has(setting) && entry.lacks(partner)) {
      entry
          .slot(setting)
          .keyError(
              "'%1$s' needs '%2$s' in the same entry, such as '%2$s: %3$s'"
                  .formatted(setting.name(), partner.name(), example));
    }
  }
}
