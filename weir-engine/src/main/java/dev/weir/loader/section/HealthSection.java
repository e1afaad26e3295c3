package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Upstream;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an upstream tells that a server is unhealthy: by its responses, and by asking it. */
final class HealthSection {
  private static final SettingType<Integer> TIMES = NumberTypes.smallCount(1, 1_000_000);
  private static final HttpStatusSet NO_ERROR =
      new HttpStatusSet(List.of(new HttpStatusSet.StatusRange(200, 399)));

  private static final SettingKey<Integer> AFTER =
      SettingKey.of("after", TIMES, "Failures in a row.")
          .orElse("3")
          .mistakenFor("max_fails", "fails", "consecutive_failures");
  private static final SettingKey<Duration> FOR =
      SettingKey.of("for", DurationTypes.POSITIVE, "How long the server gets no requests.")
          .orElse("30s")
          .mistakenFor("fail_timeout", "duration");
  static final SettingKey<SectionValues> EJECT =
      SettingKey.of(
              "eject",
              new SectionSettingType(
                      "eject",
                      "'eject'",
                      "Takes a server out after failures. An upstream's last server is never ejected.",
                      List.of(AFTER, FOR))
                  .orSwitch(),
              "Ejects a failing server for a time.")
          .orElse("true")
          .mistakenFor("outlier_detection");

  static final SettingType<String> TARGET =
      ScalarSettingType.of(
          "a path", "/health", JsonSchemaBuilder.matching("/[!-~]*"), HealthSection::checkedPath);

  private static final SettingKey<String> PATH =
      SettingKey.of("path", TARGET, "What to `GET`, with a query if it needs one.")
          .required()
          .mistakenFor("uri", "url");
  private static final SettingKey<Duration> EVERY =
      SettingKey.of(
              "every", DurationTypes.POSITIVE, "The time from the start of one check to the next.")
          .orElse("5s")
          .mistakenFor("interval");
  private static final SettingKey<Duration> TIMEOUT =
      SettingKey.of(
              "timeout",
              DurationTypes.POSITIVE,
              "The time allowed for a whole check, including connecting.")
          .orElse("2s");
  private static final SettingKey<Integer> FAILS =
      SettingKey.of("fails", TIMES, "Failed checks in a row that make a server unhealthy.")
          .orElse("3")
          .mistakenFor("fall", "unhealthy_threshold");
  private static final SettingKey<Integer> PASSES =
      SettingKey.of("passes", TIMES, "Passed checks in a row that make it healthy again.")
          .orElse("2")
          .mistakenFor("rise", "healthy_threshold");
  private static final SettingKey<String> HOST =
      SettingKey.of(
          "host", EndpointTypes.AUTHORITY, "The `Host` header. The default is the server's own.");
  private static final SettingKey<HttpStatusSet> STATUSES =
      SettingKey.of(
              "statuses", HttpTypes.STATUSES, "The statuses that pass. The default is 2xx and 3xx.")
          .mistakenFor("status", "expect");
  static final SettingKey<SectionValues> HEALTH =
      SettingKey.of(
              "health",
              new SectionSettingType(
                      "health",
                      "'health'",
                      "Checks each server periodically. An unhealthy server gets no requests.",
                      List.of(PATH, EVERY, TIMEOUT, FAILS, PASSES, HOST, STATUSES))
                  .orFirstValue(),
              "Active health checks, which are off by default.")
          .mistakenFor("health_check", "healthcheck", "health_checks");

  private HealthSection() {}

  static Upstream.@Nullable EjectionSettings eject(SectionValues upstream) {
    SectionValues eject = upstream.get(EJECT);
    return eject.isOn() ? new Upstream.EjectionSettings(eject.get(AFTER), eject.get(FOR)) : null;
  }

  static Upstream.@Nullable HealthCheckSettings health(SectionValues upstream) {
    SectionValues health = upstream.find(HEALTH);
    if (health == null) {
      return null;
    }
    return new Upstream.HealthCheckSettings(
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
