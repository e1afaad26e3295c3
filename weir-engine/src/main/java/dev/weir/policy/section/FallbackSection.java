package dev.weir.policy.section;

import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Numbers;
import java.time.Duration;
import java.util.List;

/** The keys that say what answers when an upstream cannot. */
final class FallbackSection {
  static final Field<Duration> MAX_AGE =
      Field.of("max_age", Durations.POSITIVE, "The oldest answer that may be served.")
          .orElse("1h")
          .mistakenFor("ttl");
  static final Field<Boolean> SHARED =
      Field.of(
              "shared",
              ScalarType.BOOLEAN,
              "Whether one caller's answer may serve every caller, subject to `Vary`.")
          .orElse("false");
  static final Field<Boolean> SCOPE =
      Field.of(
              "scope",
              ScalarType.choice(List.of("node", "fleet"), List.of(false, true)),
              "With a `store`: `fleet` [keeps the answers there too](cache.md#across-a-fleet), so that every gateway has them.")
          .orElse("node");
  static final Field<Values> CACHE =
      Field.of(
          "cache",
          new Section(
                  "cache",
                  "a 'cache'",
                  "Good answers are kept in memory, and served only when the upstream fails.",
                  List.of(MAX_AGE, SHARED, SCOPE))
              .orSwitch(),
          "The last good answer.");
  static final Field<Located<String>> TO =
      Field.of(
          "to",
          Splits.ONE,
          "Another upstream. With `rewrite` alone it is the route's own: of a split, the heaviest.");

  static final Field<List<Values>> FALLBACK =
      Field.of(
              "fallback",
              new Section(
                      "fallback",
                      "a fallback",
                      "One of `cache`, `to` (with `rewrite` and `set_headers`), `queue` and `respond`.",
                      List.of(
                          CACHE,
                          TO,
                          ShapingSection.REWRITE,
                          HeaderSettings.SET_HEADERS,
                          QueueSection.QUEUE,
                          ReplySection.RESPOND))
                  .zeroOrMore(),
              "What answers, in this order, when the upstream fails or the route is open or off.")
          .orEmpty()
          .mistakenFor("fallbacks", "error_page");
  static final Field<Boolean> ENABLED =
      Field.of(
              "enabled",
              ScalarType.BOOLEAN,
              "`false` switches the route off: its fallbacks answer, or else 503.")
          .orElse("true");
  static final Field<Boolean> IDEMPOTENT =
      Field.of(
              "idempotent",
              ScalarType.BOOLEAN,
              "Whether a write that may have reached the upstream can be retried, queued or sent elsewhere.")
          .orElse("false");
  static final Field<Long> MAX_BUFFER =
      Field.of(
          "max_buffer",
          Numbers.size("0B", "1GB"),
          "The largest request body that is kept for a retry, a fallback or a `body:` key. A route's goes before its group's, and that before the top level's.");
  static final Field<Long> TOP_MAX_BUFFER = MAX_BUFFER.orElse("1MB");
  static final Field<Long> MAX_CACHE =
      Field.of(
              "max_cache",
              Numbers.size("1KB", "1TB"),
              "The most memory that all `cache` fallbacks hold together: in each gateway, and again in the store.")
          .orElse("64MB");

  private FallbackSection() {}
}
