package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.KeyHashSeed;
import dev.weir.share.RedisUrl;
import dev.weir.share.SharedStore;
import dev.weir.share.StoreSettings;
import dev.weir.time.Clock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * A Redis in which processes share rate limits. It needs {@code weir-redis} at run time. Open one
 * for a process, and give it to any number of limiters.
 *
 * <pre>{@code
 * LimitStore store = LimitStore.redis("redis://10.0.0.5").open();
 * RateLimiter limiter = RateLimiter.tokenBucket(100, second).shared(store, "api").build();
 * }</pre>
 *
 * <p>A busy key with a count or burst of 200 or more is served from permits that this process has
 * debited ahead. A bucket may then stray from exact by 1% of the burst for each process; a window
 * never admits too many. A repeated refusal is served from memory, for a second at most. The
 * store's losses and returns go to the {@link System.Logger} named {@code dev.weir}. Its threads
 * are daemons.
 */
public final class LimitStore implements AutoCloseable {
  /**
   * What a limiter does with a call that the store has not decided in time, or while it is
   * unavailable.
   */
  public enum OnFailure {
    /**
     * Counts this process's share in memory: the rate divided by the processes last known, starting
     * from what the store last said of the key. The store is charged afterwards.
     */
    LOCAL,
    /** Grants it. */
    ALLOW,
    /** Refuses it, as {@link Decision.Reason#STORE_AWAY}. */
    REFUSE
  }

  final SharedStore store;
  final KeyHashSeed seed;

  private LimitStore(SharedStore store, KeyHashSeed seed) {
    this.store = store;
    this.seed = seed;
  }

  /**
   * Names the server: {@code redis://[[user]:password@]host[:port][/db]}, {@code rediss://} for
   * TLS, {@code redis-sentinel://host,host#primary}, or {@code redis://host,host} for a Cluster.
   *
   * @throws IllegalArgumentException if it is no such URL; the message holds no password
   */
  public static Builder redis(String url) {
    return new Builder(requireNonNull(url, "url").strip());
  }

  /** Whether Redis is available and accepts writes. */
  public boolean isUp() {
    return store.isUp();
  }

  /**
   * Gives back unused permits and disconnects, within a few seconds. Its limiters then act as if
   * the store were unavailable.
   */
  @Override
  public void close() {
    store.close();
  }

  /** A store's settings. A value out of range is an {@link IllegalArgumentException}. */
  public static final class Builder {
    private final String url;
    private final boolean tls;
    private String prefix = StoreSettings.DEFAULT_PREFIX;
    private Duration timeout = StoreSettings.DEFAULT_TIMEOUT;
    private String secret = "";
    private @Nullable Path ca;

    private Builder(String url) {
      try {
        this.tls = RedisUrl.parse(url).tls();
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("url: " + e.getMessage(), e);
      }
      this.url = url;
    }

    /**
     * Starts every key; the default is {@code weir}. All processes with one prefix, gateways too,
     * count as sharers of each limit {@linkplain OnFailure#LOCAL while Redis is unavailable}, so
     * give each service its own.
     */
    public Builder prefix(String prefix) {
      ArgumentChecks.that(
          requireNonNull(prefix, "prefix").matches(StoreSettings.PREFIX_PATTERN),
          "prefix must be 1 to 64 letters, digits and '_.:/-', but is '" + prefix + "'");
      this.prefix = prefix;
      return this;
    }

    /** The longest that a call waits for Redis. The default is 250 ms. */
    public Builder timeout(Duration timeout) {
      this.timeout = ArgumentChecks.time("timeout", timeout);
      return this;
    }

    /** Is mixed into the hash of each key, so that a reader of Redis cannot test guesses. */
    public Builder secret(String secret) {
      this.secret = requireNonNull(secret, "secret");
      return this;
    }

    /** A PEM file of the authorities to trust for TLS, in place of the system's. */
    public Builder ca(Path ca) {
      ArgumentChecks.that(tls, "ca is for TLS, but the URL does not start with rediss");
      ArgumentChecks.that(Files.isReadable(requireNonNull(ca, "ca")), "ca cannot be read: " + ca);
      this.ca = ca;
      return this;
    }

    /**
     * Connects, waiting about a second at most. A Redis that is absent is no error: the store is
     * unavailable until it replies.
     *
     * @throws IllegalStateException if {@code weir-redis} is missing
     */
    public LimitStore open() {
      SharedStore.SharedStoreProvider opener =
          ServiceLoader.load(
                  SharedStore.SharedStoreProvider.class, LimitStore.class.getClassLoader())
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalStateException(
                          "Shared limits need the dependency dev.weir:weir-redis"));
      System.Logger log = System.getLogger("dev.weir");
      SharedStore store =
          opener.open(
              new StoreSettings(List.of(url), prefix, timeout, ca),
              news -> log.log(System.Logger.Level.WARNING, news));
      return new LimitStore(
          SharedStore.withLocalLayers(store, Clock.system()),
          KeyHashSeed.ofLibraryFleet(prefix, secret));
    }
  }
}
