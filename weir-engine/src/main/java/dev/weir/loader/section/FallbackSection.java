package dev.weir.loader.section;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.policy.HttpStatusSet;
import java.time.Duration;
import java.util.List;

/** The keys that say what responds when an upstream cannot. */
final class FallbackSection {
  static final SettingKey<Duration> MAX_AGE =
      SettingKey.of("max_age", DurationTypes.POSITIVE, "The oldest response that may be served.")
          .orElse("1h")
          .mistakenFor("ttl");
  static final SettingKey<Boolean> SHARED =
      SettingKey.of(
              "shared",
              ScalarSettingType.BOOLEAN,
              "Whether one client's response may serve every client, subject to `Vary`.")
          .orElse("false");
  static final SettingKey<Boolean> SCOPE =
      SettingKey.of(
              "scope",
              ScalarSettingType.choice(List.of("node", "fleet"), List.of(false, true)),
              "With a `store`: `fleet` [keeps the responses there too](../guides/fallbacks.md#share-the-cache), so that every gateway has them.")
          .orElse("node");
  static final SettingKey<SectionValues> CACHE =
      SettingKey.of(
          "cache",
          new SectionSettingType(
                  "cache",
                  "a 'cache'",
                  "Good responses are kept in memory, and served only when the upstream fails.",
                  List.of(MAX_AGE, SHARED, SCOPE))
              .orSwitch(),
          "The last good response.");
  static final SettingKey<ValueWithPosition<String>> TO =
      SettingKey.of(
          "to",
          TrafficSplitSection.ONE,
          "Another upstream. With `rewrite` alone it is the route's own: of a split, the heaviest.");

  static final SettingKey<HttpStatusSet> ON =
      SettingKey.of(
              "on",
              HttpTypes.STATUSES,
              "The failures that it answers, by the status that the client would get: 502 if unreachable, 504 for a timeout, 503 while open, shed or off, or the upstream's own. The default is all.")
          .mistakenFor("statuses", "when");

  static final SettingKey<List<SectionValues>> FALLBACK =
      SettingKey.of(
              "fallback",
              new SectionSettingType(
                      "fallback",
                      "a fallback",
                      "One of `cache`, `to` (with `rewrite` and `set_headers`), `queue` and `respond`.",
                      List.of(
                          CACHE,
                          TO,
                          RequestTransformSection.REWRITE,
                          HeadersSection.SET_HEADERS,
                          QueueSection.QUEUE,
                          FixedResponseSection.RESPOND,
                          ON))
                  .zeroOrMore(),
              "What serves the request, in this order, when the upstream fails or the route is open or off.")
          .orEmpty()
          .mistakenFor("fallbacks", "error_page");
  static final SettingKey<Boolean> ENABLED =
      SettingKey.of(
              "enabled",
              ScalarSettingType.BOOLEAN,
              "`false` switches the route off: requests get its fallbacks, or else 503.")
          .orElse("true");
  static final SettingKey<Boolean> IDEMPOTENT =
      SettingKey.of(
              "idempotent",
              ScalarSettingType.BOOLEAN,
              "Whether a write that may have reached the upstream can be retried, queued or sent elsewhere.")
          .orElse("false");
  static final SettingKey<Long> MAX_BUFFER =
      SettingKey.of(
          "max_buffer",
          NumberTypes.size("0B", "1GB"),
          "The largest request body that is kept for a retry, a fallback or a `body:` key. A route's setting overrides its group's, which overrides the top level's.");
  static final SettingKey<Long> TOP_MAX_BUFFER = MAX_BUFFER.orElse("1MB");
  static final SettingKey<Long> MAX_CACHE =
      SettingKey.of(
              "max_cache",
              NumberTypes.size("1KB", "1TB"),
              "The most memory that every `cache`, of routes and of fallbacks, holds together: in each gateway, and again in the store.")
          .orElse("64MB");

  private FallbackSection() {}
}
