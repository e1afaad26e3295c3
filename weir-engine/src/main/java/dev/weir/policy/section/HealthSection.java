package dev.weir.policy.section;

import dev.weir.policy.Statuses;
import dev.weir.policy.Upstream;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Type;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Endpoints;
import dev.weir.policy.value.Http;
import dev.weir.policy.value.Numbers;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an upstream tells that a server is unwell: by its answers, and by asking it. */
final class HealthSection {
  private static final Type<Integer> TIMES = Numbers.smallCount(1, 1_000_000);
  private static final Statuses NO_ERROR = new Statuses(List.of(new Statuses.Range(200, 399)));

  private static final Field<Integer> AFTER =
      Field.of("after", TIMES, "Failures in a row.")
          .orElse("3")
          .mistakenFor("max_fails", "fails", "consecutive_failures");
  private static final Field<Duration> FOR =
      Field.of("for", Durations.POSITIVE, "How long the server gets no requests.")
          .orElse("30s")
          .mistakenFor("fail_timeout", "duration");
  static final Field<Values> EJECT =
      Field.of(
              "eject",
              new Section(
                      "eject",
                      "'eject'",
                      "Takes a server out after failures. An upstream's last server is never ejected.",
                      List.of(AFTER, FOR))
                  .orSwitch(),
              "Takes a failing server out for a time.")
          .orElse("true")
          .mistakenFor("outlier_detection");

  static final Type<String> TARGET =
      ScalarType.of("a path", "/health", Schema.matching("/[!-~]*"), HealthSection::checkedPath);

  private static final Field<String> PATH =
      Field.of("path", TARGET, "What to `GET`, with a query if it needs one.")
          .required()
          .mistakenFor("uri", "url");
  private static final Field<Duration> EVERY =
      Field.of("every", Durations.POSITIVE, "From the start of one check to the next.")
          .orElse("5s")
          .mistakenFor("interval");
  private static final Field<Duration> TIMEOUT =
      Field.of("timeout", Durations.POSITIVE, "For a whole check, with its connection.")
          .orElse("2s");
  private static final Field<Integer> FAILS =
      Field.of("fails", TIMES, "Failed checks in a row that make a server unhealthy.")
          .orElse("3")
          .mistakenFor("fall", "unhealthy_threshold");
  private static final Field<Integer> PASSES =
      Field.of("passes", TIMES, "Passed checks in a row that make it healthy again.")
          .orElse("2")
          .mistakenFor("rise", "healthy_threshold");
  private static final Field<String> HOST =
      Field.of("host", Endpoints.AUTHORITY, "The `Host` header. Absent: the server's own.");
  private static final Field<Statuses> STATUSES =
      Field.of("statuses", Http.STATUSES, "The statuses that pass. Absent: 2xx and 3xx.")
          .mistakenFor("status", "expect");
  static final Field<Values> HEALTH =
      Field.of(
              "health",
              new Section(
                      "health",
                      "'health'",
                      "Asks each server how it is. One that is unhealthy gets no requests.",
                      List.of(PATH, EVERY, TIMEOUT, FAILS, PASSES, HOST, STATUSES))
                  .orFirstValue(),
              "Active health checks. Absent: none.")
          .mistakenFor("health_check", "healthcheck", "health_checks");

  private HealthSection() {}

  static Upstream.@Nullable Eject eject(Values upstream) {
    Values eject = upstream.get(EJECT);
    return eject.isOn() ? new Upstream.Eject(eject.get(AFTER), eject.get(FOR)) : null;
  }

  static Upstream.@Nullable Health health(Values upstream) {
    Values health = upstream.find(HEALTH);
    if (health == null) {
      return null;
    }
    return new Upstream.Health(
        health.get(PATH, "/"),
        health.get(EVERY),
        health.get(TIMEOUT),
        health.get(FAILS),
        health.get(PASSES),
        health.find(HOST),
        health.get(STATUSES, NO_ERROR));
  }

  private static String checkedPath(String text) {
    if (!text.startsWith("/")) {
      throw new IllegalArgumentException("write a path that starts with '/', such as /health");
    }
    if (!text.matches("[!-~&&[^#]]+")) {
      throw new IllegalArgumentException(
          "percent-encode any space, '#' or character outside ASCII");
    }
    return text;
  }
}
