package dev.weir.loader.section;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.RequestAttribute;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code abuse} key, and the limit that it makes. */
final class AbuseSection {
  private static final SettingKey<RateTypes.ParsedRate> RATE =
      SettingKey.of(
              "rate",
              RateTypes.RATE,
              "What each flagged client may send, on top of the other limits.")
          .orElse("10/min")
          .mistakenFor("limit");
  private static final SettingKey<Duration> FOR =
      SettingKey.of(
              "for",
              DurationTypes.POSITIVE,
              "How long a flag lasts after it is raised, or after its client last went over `rate`.")
          .orElse("15min")
          .mistakenFor("duration", "ttl", "expires");
  private static final SettingKey<Boolean> MODE =
      SettingKey.of(
              "mode",
              ScalarSettingType.choice(List.of("enforce", "shadow"), List.of(false, true)),
              "`shadow` flags clients and reports what it would refuse, but refuses nothing.")
          .orElse("shadow")
          .mistakenFor("dry_run", "shadow", "enforce");
  private static final SettingKey<SectionValues> UNLESS =
      SettingKey.of(
              "unless",
              new SectionSettingType(
                  "exempt clients",
                  "the 'unless' of 'abuse'",
                  "Clients that are never flagged. Either key is enough.",
                  List.of(ConditionsSection.IPS, ConditionsSection.CLIENTS)),
              "Clients that are never flagged.")
          .orEmpty()
          .mistakenFor("except", "exempt", "allow");

  static final SettingKey<SectionValues> ABUSE =
      SettingKey.of(
          "abuse",
          new SectionSettingType(
                  "abuse",
                  "'abuse'",
                  "A tighter limit for clients whose behaviour stands out. Its full name is `abuse`.",
                  List.of(RATE, FOR, MODE, UNLESS, FixedResponseSection.REFUSAL))
              .orSwitch(),
          "Flags [abusive clients](../guides/traffic-analysis.md#flag-abusive-clients), and gives them a tighter limit for a while.");

  private AbuseSection() {}

  static @Nullable AbuseSettings abuse(SectionValues top) {
    SectionValues values = written(top);
    if (values == null) {
      return null;
    }
    SectionValues unless = values.get(UNLESS);
    return new AbuseSettings(
        values.get(FOR),
        unless.get(ConditionsSection.IPS, List.of()),
        unless.get(ConditionsSection.CLIENTS, List.of()).stream()
            .map(ValueWithPosition::value)
            .collect(toUnmodifiableSet()));
  }

  /** The {@code unless}, which may name clients. */
  static SectionValues unless(SectionValues top) {
    SectionValues values = written(top);
    return values == null ? SectionValues.none(top.slot()) : values.get(UNLESS);
  }

  /** The top level's own limits, and then the one for flagged clients. */
  static List<Limit> withLimit(List<Limit> own, SectionValues top, boolean namesClients) {
    SectionValues values = written(top);
    if (values == null) {
      return own;
    }
    SectionValues namesake = top.get(LimitSection.LIMITS).get(AbuseSettings.LIMIT);
    if (namesake != null) {
      namesake.slot().keyError("the 'abuse' setting makes a limit of this name; rename this one");
    }
    Limit limit =
        TopLevelSection.ownLimit(
                AbuseSettings.LIMIT,
                values.get(RATE),
                namesClients
                    ? RequestAttribute.AttributeKind.CLIENT
                    : RequestAttribute.AttributeKind.IP)
            .withWhen(MatchConditions.FLAGGED)
            .withShadow(values.get(MODE))
            .withRefusal(values.find(FixedResponseSection.REFUSAL));
    return Stream.concat(own.stream(), Stream.of(limit)).toList();
  }

  private static @Nullable SectionValues written(SectionValues top) {
    SectionValues values = top.find(ABUSE);
    return values == null || !values.isOn() ? null : values;
  }
}
