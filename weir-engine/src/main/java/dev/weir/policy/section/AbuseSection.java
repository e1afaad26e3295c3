package dev.weir.policy.section;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.weir.policy.Abuse;
import dev.weir.policy.Conditions;
import dev.weir.policy.Copies;
import dev.weir.policy.Limit;
import dev.weir.policy.Source;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Rates;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code abuse} key, and the limit that it makes. */
final class AbuseSection {
  private static final Field<Rates.Written> RATE =
      Field.of("rate", Rates.RATE, "What each flagged caller may send, on top of the other limits.")
          .orElse("10/min")
          .mistakenFor("limit");
  private static final Field<Duration> FOR =
      Field.of(
              "for",
              Durations.POSITIVE,
              "How long a flag stands after it is raised, or after its caller last went over `rate`.")
          .orElse("15min")
          .mistakenFor("duration", "ttl", "expires");
  private static final Field<Boolean> MODE =
      Field.of(
              "mode",
              ScalarType.choice(List.of("enforce", "shadow"), List.of(false, true)),
              "`shadow` flags callers and reports what it would refuse, but refuses nothing.")
          .orElse("shadow")
          .mistakenFor("dry_run", "shadow", "enforce");
  private static final Field<Values> UNLESS =
      Field.of(
              "unless",
              new Section(
                  "exempt callers",
                  "the 'unless' of 'abuse'",
                  "Callers that are never flagged. Either key is enough.",
                  List.of(ConditionsSection.IPS, ConditionsSection.CLIENTS)),
              "Callers that are never flagged.")
          .orEmpty()
          .mistakenFor("except", "exempt", "allow");

  static final Field<Values> ABUSE =
      Field.of(
          "abuse",
          new Section(
                  "abuse",
                  "'abuse'",
                  "A tighter limit for callers whose behaviour stands out. Its full name is `abuse`.",
                  List.of(RATE, FOR, MODE, UNLESS, ReplySection.REFUSAL))
              .orSwitch(),
          "Flags [abusive callers](abuse.md), and gives them a tighter limit for a while.");

  private AbuseSection() {}

  static @Nullable Abuse abuse(Values top) {
    Values values = written(top);
    if (values == null) {
      return null;
    }
    Values unless = values.get(UNLESS);
    return new Abuse(
        values.get(FOR),
        unless.get(ConditionsSection.IPS, List.of()),
        unless.get(ConditionsSection.CLIENTS, List.of()).stream()
            .map(Located::value)
            .collect(toUnmodifiableSet()));
  }

  /** The {@code unless}, which may name clients. */
  static Values unless(Values top) {
    Values values = written(top);
    return values == null ? Values.none(top.slot()) : values.get(UNLESS);
  }

  /** The top level's own limits, and then the one for flagged callers. */
  static List<Limit> withLimit(List<Limit> own, Values top, boolean namesClients) {
    Values values = written(top);
    if (values == null) {
      return own;
    }
    Values namesake = top.get(LimitSection.LIMITS).get(Abuse.LIMIT);
    if (namesake != null) {
      namesake.slot().keyError("the 'abuse' setting makes a limit of this name; rename this one");
    }
    Limit limit =
        TopSection.ownLimit(
            Abuse.LIMIT, values.get(RATE), namesClients ? Source.Kind.CLIENT : Source.Kind.IP);
    limit = Copies.with(limit, "when", Conditions.FLAGGED);
    limit = Copies.with(limit, "shadow", values.get(MODE));
    limit = Copies.with(limit, "refusal", values.find(ReplySection.REFUSAL));
    return Stream.concat(own.stream(), Stream.of(limit)).toList();
  }

  private static @Nullable Values written(Values top) {
    Values values = top.find(ABUSE);
    return values == null || !values.isOn() ? null : values;
  }
}
