package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.SecretTypes;
import dev.weir.policy.Redactor;
import dev.weir.policy.StorePolicy;
import dev.weir.policy.StorePolicy.OnStoreFailure;
import dev.weir.share.RedisUrl;
import dev.weir.share.StoreSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code store} that a fleet shares its limits through. */
final class StoreSection {
  static final ScalarSettingType<OnStoreFailure> FAILURE_MODE =
      ScalarSettingType.choice(
          List.of("local", "allow", "refuse"), List.of(OnStoreFailure.values()));

  private static final SettingKey<List<String>> REDIS =
      SettingKey.of(
              "redis",
              ScalarSettingType.of(
                      "a Redis URL",
                      "redis://10.0.0.5:6379",
                      JsonSchemaBuilder.anyScalar(),
                      StoreSection::url)
                  .oneOrMore()
                  .located()
                  .then(StoreSection::ofOneStore),
              "The server: `redis://[[user]:password@]host[:port][/db]`, `rediss://` for TLS, or `redis-sentinel://host,host#primary`. For a Cluster, one or more of its nodes.")
          .required();
  private static final SettingKey<String> PREFIX =
      SettingKey.of(
              "prefix",
              ScalarSettingType.of(
                  "a name", "shop", JsonSchemaBuilder.anyScalar(), StoreSection::prefix),
              "Starts every key. Gateways with the same prefix are one fleet.")
          .orElse(StoreSettings.DEFAULT_PREFIX);
  private static final SettingKey<Duration> TIMEOUT =
      SettingKey.of(
              "timeout", DurationTypes.POSITIVE, "The longest that a request waits for the store.")
          .orElse(StoreSettings.DEFAULT_TIMEOUT.toMillis() + "ms");
  private static final SettingKey<OnStoreFailure> ON_FAILURE =
      SettingKey.of(
              "on_failure",
              FAILURE_MODE,
              "What limits do while the store is unavailable: count this node's share, let all pass, or respond 503.")
          .orElse("local");
  private static final SettingKey<Path> CA =
      SettingKey.of(
          "ca",
          TlsSection.FILE,
          "A PEM file of the authorities to trust for `rediss://`, instead of the system's.");
  private static final SettingKey<String> SECRET =
      SettingKey.of(
          "secret",
          SecretTypes.TOKEN,
          "Mixed into the hash of every client's key, so that a reader of the store cannot test guesses. A new one resets all counts.");

  static final SettingKey<SectionValues> STORE =
      SettingKey.of(
              "store",
              new SectionSettingType(
                  "store",
                  "'store'",
                  "The Redis that a fleet shares its limits through.",
                  List.of(REDIS, PREFIX, TIMEOUT, ON_FAILURE, CA, SECRET)),
              "Shares limits between gateways. Without it, each counts for itself.")
          .mistakenFor("redis");

  private StoreSection() {}

  static @Nullable StorePolicy sharing(SectionValues top) {
    SectionValues store = top.find(STORE);
    if (store == null) {
      return null;
    }
    List<String> urls = store.get(REDIS, List.of());
    if (store.has(CA) && !urls.isEmpty() && !RedisUrl.parse(urls).tls()) {
      store.slot(CA).keyError("'ca' is for TLS, but 'redis' does not start with rediss");
    }
    return new StorePolicy(
        new StoreSettings(urls, store.get(PREFIX), store.get(TIMEOUT), store.find(CA)),
        store.get(ON_FAILURE),
        store.get(SECRET, ""),
        Redactor.over(store.slot().references(), urls));
  }

  private static String url(String text) {
    RedisUrl.parse(text);
    return text;
  }

  private static @Nullable List<String> ofOneStore(ValueWithPosition<List<String>> urls) {
    try {
      RedisUrl.parse(urls.value());
      return urls.value();
    } catch (IllegalArgumentException e) {
      urls.slot().error(String.valueOf(e.getMessage()));
      return null;
    }
  }

  private static String prefix(String text) {
    if (!text.matches(StoreSettings.PREFIX_PATTERN)) {
      throw new IllegalArgumentException("may hold up to 64 letters, digits and '_.:/-'");
    }
    return text;
  }
}
