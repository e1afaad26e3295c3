package dev.weir.policy.section;

import dev.weir.policy.Sharing;
import dev.weir.policy.Sharing.OnFailure;
import dev.weir.policy.Veil;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Secrets;
import dev.weir.share.RedisUrl;
import dev.weir.share.StoreSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code store} that a fleet shares its limits through. */
final class StoreSection {
  static final ScalarType<OnFailure> FAILURE_MODE =
      ScalarType.choice(List.of("local", "allow", "refuse"), List.of(OnFailure.values()));

  private static final Field<List<String>> REDIS =
      Field.of(
              "redis",
              ScalarType.of(
                      "a Redis URL", "redis://10.0.0.5:6379", Schema.anyScalar(), StoreSection::url)
                  .oneOrMore()
                  .located()
                  .then(StoreSection::ofOneStore),
              "The server: `redis://[[user]:password@]host[:port][/db]`, `rediss://` for TLS, or `redis-sentinel://host,host#primary`. For a Cluster, one or more of its nodes.")
          .required();
  private static final Field<String> PREFIX =
      Field.of(
              "prefix",
              ScalarType.of("a name", "shop", Schema.anyScalar(), StoreSection::prefix),
              "Starts every key. Gateways with the same prefix are one fleet.")
          .orElse(StoreSettings.DEFAULT_PREFIX);
  private static final Field<Duration> TIMEOUT =
      Field.of("timeout", Durations.POSITIVE, "The longest that a request waits for the store.")
          .orElse(StoreSettings.DEFAULT_TIMEOUT.toMillis() + "ms");
  private static final Field<OnFailure> ON_FAILURE =
      Field.of(
              "on_failure",
              FAILURE_MODE,
              "What limits do while the store is away: count this node's share, let all pass, or answer 503.")
          .orElse("local");
  private static final Field<Path> CA =
      Field.of(
          "ca",
          TlsSection.FILE,
          "A PEM file of the authorities to trust for `rediss://`, in place of the system's.");
  private static final Field<String> SECRET =
      Field.of(
          "secret",
          Secrets.TOKEN,
          "Mixed into the hash of every caller's key, so that a reader of the store cannot test guesses. A new one starts all counts afresh.");

  static final Field<Values> STORE =
      Field.of(
              "store",
              new Section(
                  "store",
                  "'store'",
                  "The Redis that a fleet shares its limits through.",
                  List.of(REDIS, PREFIX, TIMEOUT, ON_FAILURE, CA, SECRET)),
              "Shares limits between gateways. Without it, each counts for itself.")
          .mistakenFor("redis");

  private StoreSection() {}

  static @Nullable Sharing sharing(Values top) {
    Values store = top.find(STORE);
    if (store == null) {
      return null;
    }
    List<String> urls = store.get(REDIS, List.of());
    if (store.has(CA) && !urls.isEmpty() && !RedisUrl.parse(urls).tls()) {
      store.slot(CA).keyError("'ca' is for TLS, but 'redis' does not start with rediss");
    }
    return new Sharing(
        new StoreSettings(urls, store.get(PREFIX), store.get(TIMEOUT), store.find(CA)),
        store.get(ON_FAILURE),
        store.get(SECRET, ""),
        Veil.over(store.slot().references(), urls));
  }

  private static String url(String text) {
    RedisUrl.parse(text);
    return text;
  }

  private static @Nullable List<String> ofOneStore(Located<List<String>> urls) {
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
