package dev.weir.client;

import static java.util.Objects.requireNonNull;

import dev.weir.RetryBudget;
import dev.weir.limit.Rate;
import dev.weir.time.Clock;
import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * An {@link HttpClient} that honours {@code Retry-After}, paces itself by each origin's rate limit
 * headers, and retries what is safe to retry. Share one between all threads.
 *
 * <pre>{@code
 * HttpClient http = PoliteClient.wrap(HttpClient.newHttpClient());
 * HttpResponse<String> response = http.send(request, BodyHandlers.ofString());
 * }</pre>
 *
 * <p>It retries 408, 429, 502, 503, 504 and failures that come before any response. When it may
 * retry no more, the caller gets that response or failure. A body handler sees only the final
 * response.
 *
 * <p>A request's timeout covers all of its waits and attempts. A call whose turn has not come by
 * {@link Builder#maxWait} fails with {@link java.net.http.HttpTimeoutException}. Cancelling the
 * future, or interrupting {@code send}, ends the wait or the attempt.
 *
 * <p>It starts no thread, and never shuts the wrapped client down. WebSockets are not paced.
 */
public final class PoliteClient extends HttpClient {
  private static final int MAX_ORIGINS = 10_000;

  /**
   * Totals since the client was made.
   *
   * @param calls the requests that it was given
   * @param retries the attempts after a call's first
   * @param overBudget the retries that the budget forbade
   * @param waits the times that a call was held, for its turn or before a retry
   * @param waited the length of those waits, added up
   */
  public record Counts(long calls, long retries, long overBudget, long waits, Duration waited) {}

  private record OriginKey(boolean secure, String host, int port, @Nullable Object part) {}

  private final PoliteClientSettings settings;
  private final PoliteClientCounters tally = new PoliteClientCounters();
  private final Map<OriginKey, PerHostCallQueue> origins = new LinkedHashMap<>(16, 0.75f, true);

  private PoliteClient(PoliteClientSettings settings) {
    this.settings = settings;
  }

  /** Sends through this client, with the default settings. */
  public static PoliteClient wrap(HttpClient http) {
    return builder(http).build();
  }

  /** The same, with other settings. */
  public static Builder builder(HttpClient http) {
    return new Builder(requireNonNull(http, "http"));
  }

  /** What it has done so far. */
  public Counts counts() {
    return tally.counts();
  }

  @Override
  public <T> HttpResponse<T> send(HttpRequest request, BodyHandler<T> handler)
      throws IOException, InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    CompletableFuture<HttpResponse<T>> result = sendAsync(request, handler);
    try {
      return result.get();
    } catch (InterruptedException e) {
      if (result.cancel(true) || result.isCompletedExceptionally()) {
        throw e;
      }
      // The response won the race, and its body may need closing.
      Thread.currentThread().interrupt();
      return result.join();
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      if (cause instanceof IllegalArgumentException || cause instanceof SecurityException) {
        throw (RuntimeException) cause;
      }
      throw cause instanceof IOException failure ? failure : new IOException(cause);
    }
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler) {
    return sendAsync(request, handler, null);
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(
      HttpRequest request, BodyHandler<T> handler, @Nullable PushPromiseHandler<T> pushes) {
    requireNonNull(handler, "handler");
    RetryingCall<T> call =
        new RetryingCall<>(settings, tally, originOf(request), request, handler, pushes);
    call.start();
    return call.result;
  }

  @Override
  public Optional<CookieHandler> cookieHandler() {
    return settings.http().cookieHandler();
  }

  @Override
  public Optional<Duration> connectTimeout() {
    return settings.http().connectTimeout();
  }

  @Override
  public Redirect followRedirects() {
    return settings.http().followRedirects();
  }

  @Override
  public Optional<ProxySelector> proxy() {
    return settings.http().proxy();
  }

  @Override
  public SSLContext sslContext() {
    return settings.http().sslContext();
  }

  @Override
  public SSLParameters sslParameters() {
    return settings.http().sslParameters();
  }

  @Override
  public Optional<Authenticator> authenticator() {
    return settings.http().authenticator();
  }

  @Override
  public Version version() {
    return settings.http().version();
  }

  @Override
  public Optional<Executor> executor() {
    return settings.http().executor();
  }

  @Override
  public WebSocket.Builder newWebSocketBuilder() {
    return settings.http().newWebSocketBuilder();
  }

  /** The origin that was used longest ago makes way. Calls that wait for it keep it. */
  private PerHostCallQueue originOf(HttpRequest request) {
    URI uri = request.uri();
    boolean secure = "https".equalsIgnoreCase(uri.getScheme());
    int port = uri.getPort() >= 0 ? uri.getPort() : secure ? 443 : 80;
    String host = uri.getHost().toLowerCase(Locale.ROOT);
    OriginKey key = new OriginKey(secure, host, port, settings.paceBy().apply(request));
    synchronized (origins) {
      PerHostCallQueue origin =
          origins.computeIfAbsent(key, absent -> new PerHostCallQueue(settings));
      if (origins.size() > MAX_ORIGINS) {
        origins.remove(origins.keySet().iterator().next());
      }
      return origin;
    }
  }

  /** A huge time is ten years. */
  static long nanos(Duration time) {
    return (time.compareTo(Rate.MAX_PERIOD) > 0 ? Rate.MAX_PERIOD : time).toNanos();
  }

  /** A client's settings. A value out of range is an {@link IllegalArgumentException}. */
  public static final class Builder {
    private final HttpClient http;
    private int maxRetries = 5;
    private Duration firstBackOff = Duration.ofMillis(500);
    private Duration maxBackOff = Duration.ofSeconds(20);
    private Duration maxWait = Duration.ofSeconds(90);
    private double budget = 0.1;
    private Predicate<? super HttpRequest> idempotent = request -> false;
    private Function<? super HttpRequest, ?> paceBy = request -> "";
    private Clock clock = Clock.system();
    private @Nullable Long seed;

    private Builder(HttpClient http) {
      this.http = http;
    }

    /** The most attempts after a call's first. The default is 5; with 0 the client only paces. */
    public Builder maxRetries(int maxRetries) {
      check(maxRetries >= 0, "maxRetries must be 0 or more, but is " + maxRetries);
      this.maxRetries = maxRetries;
      return this;
    }

    /**
     * A retry waits a random time up to a bound, which starts at {@code first} and doubles up to
     * {@code max}: by default 500 ms and 20 s. It never waits less than the server asks.
     */
    public Builder backOff(Duration first, Duration max) {
      check(
          first.compareTo(Duration.ZERO) > 0 && first.compareTo(max) <= 0,
          "backOff needs 0 < first <= max, but has " + first + " and " + max);
      this.firstBackOff = first;
      this.maxBackOff = max;
      return this;
    }

    /**
     * How long after a call starts it may still be waiting. The default, 90 s, outlasts a limit by
     * the minute. Four fifths of a request's timeout take its place, if that is less.
     */
    public Builder maxWait(Duration maxWait) {
      check(!maxWait.isNegative(), "maxWait must be 0 or more, but is " + maxWait);
      this.maxWait = maxWait;
      return this;
    }

    /**
     * The share of each origin's {@link RetryBudget}; the default is 0.1. A 429 that names its wait
     * is retried outside the budget, since such retries take turns with all other calls.
     */
    public Builder retryBudget(double share) {
      check(share > 0 && share <= 1, "retryBudget must be above 0 and at most 1, but is " + share);
      this.budget = share;
      return this;
    }

    /**
     * The requests that may be repeated besides GET, HEAD, OPTIONS and TRACE. Even so, a body is
     * sent again only if it is from {@code ofString} or {@code ofByteArray}.
     */
    public Builder idempotent(Predicate<? super HttpRequest> idempotent) {
      this.idempotent = requireNonNull(idempotent, "idempotent");
      return this;
    }

    /**
     * Paces an origin's requests apart where this gives unequal values, for a server that limits
     * each user or path on its own. The 10,000 that were last used are remembered.
     */
    public Builder paceBy(Function<? super HttpRequest, ?> key) {
      this.paceBy = requireNonNull(key, "key");
      return this;
    }

    /** The clock to wait by. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** Makes the jitter repeatable, for tests. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** A new client, which knows nothing of any origin yet. */
    public PoliteClient build() {
      return new PoliteClient(
          new PoliteClientSettings(
              http,
              maxRetries,
              nanos(firstBackOff),
              nanos(maxBackOff),
              nanos(maxWait),
              budget,
              idempotent,
              paceBy,
              clock,
              seed == null ? new Random() : new Random(seed)));
    }

    private static void check(boolean holds, String otherwise) {
      if (!holds) {
        throw new IllegalArgumentException(otherwise);
      }
    }
  }
}
