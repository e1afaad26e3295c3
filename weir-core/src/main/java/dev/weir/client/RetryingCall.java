package dev.weir.client;

import dev.weir.retry.HttpTimeHeaders;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.PushPromiseHandler;
import java.net.http.HttpResponse.ResponseInfo;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * One request, through its waits and attempts. Whether a response is final is decided from its
 * headers, before the caller's handler is asked for a subscriber.
 */
final class RetryingCall<T> {
  private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS", "TRACE");
  private static final Set<Integer> RETRYABLE_STATUSES = Set.of(408, 429, 502, 503, 504);

  /** A publisher does not say whether it can start again, and a known length is no proof. */
  private static final List<Class<?>> BODIES_IN_MEMORY =
      List.of(
          BodyPublishers.noBody().getClass(),
          BodyPublishers.ofString("").getClass(),
          BodyPublishers.ofByteArray(new byte[0]).getClass());

  final CompletableFuture<HttpResponse<T>> result = new AbortableFuture<>(null);
  final long serial;

  /** No wait goes past this. It leaves a fifth of the request's timeout for the last attempt. */
  final long waitsUntil;

  private final PoliteClientSettings settings;
  private final PoliteClientCounters tally;
  private final PerHostCallQueue origin;
  private final HttpRequest request;
  private final BodyHandler<T> handler;
  private final @Nullable PushPromiseHandler<T> pushes;
  private final boolean repeatable;
  private final long startedAt;

  /** Whether it has stood in the origin's queue. */
  volatile boolean held;

  private final AtomicInteger retries = new AtomicInteger();
  private volatile long waitingSince;

  RetryingCall(
      PoliteClientSettings settings,
      PoliteClientCounters tally,
      PerHostCallQueue origin,
      HttpRequest request,
      BodyHandler<T> handler,
      @Nullable PushPromiseHandler<T> pushes) {
    this.settings = settings;
    this.tally = tally;
    this.origin = origin;
    this.request = request;
    this.handler = handler;
    this.pushes = pushes;
    repeatable =
        (SAFE_METHODS.contains(request.method()) || settings.idempotent().test(request))
            && request.bodyPublisher().stream()
                .allMatch(b -> BODIES_IN_MEMORY.contains(b.getClass()));
    serial = tally.calls.incrementAndGet();
    startedAt = settings.clock().nanos();
    waitingSince = startedAt;
    long timeout = request.timeout().map(PoliteClient::nanos).orElse(Long.MAX_VALUE);
    waitsUntil = startedAt + Math.min(settings.maxWaitNanos(), timeout - timeout / 5);
  }

  void start() {
    origin.budget.countRequest();
    result.whenComplete((response, failure) -> origin.leave(this));
    origin.enter(this, false);
  }

  /** Makes an attempt, which the origin's pace knows by this number. */
  void send(long number) {
    if (result.isDone()) {
      origin.updatePacer((pace, callsWait) -> pace.lost());
      return;
    }
    long now = settings.clock().nanos();
    if (held || retries.get() > 0) {
      tally.waited(now - waitingSince);
    }
    if (retries.get() > 0) {
      tally.retries.increment();
    }
    CallAttempt attempt = new CallAttempt(number);
    try {
      CompletableFuture<HttpResponse<T>> exchange =
          settings.http().sendAsync(withTimeLeft(now), attempt, pushes);
      exchange.whenComplete(attempt::ended);
      result.whenComplete(
          (response, failure) -> {
            if (!exchange.isDone()) {
              exchange.cancel(true);
            }
          });
    } catch (RuntimeException e) {
      attempt.ended(null, e);
    }
  }

  void expire() {
    long now = settings.clock().nanos();
    tally.waited(now - waitingSince);
    long millis = (now - startedAt) / 1_000_000;
    fail(
        new HttpTimeoutException(
            "the limits of " + host() + " leave no turn in time; waited " + millis + " ms"));
  }

  void overflow() {
    fail(
        new IOException(PerHostCallQueue.MAX_WAITING + " calls are already waiting for " + host()));
  }

  /** The caller's stages must not run in the midst of another call's response. */
  private void fail(IOException failure) {
    settings.executor().execute(() -> result.completeExceptionally(failure));
  }

  private String host() {
    return request.uri().getHost();
  }

  private HttpRequest withTimeLeft(long now) {
    long spent = now - startedAt;
    if (request.timeout().isEmpty() || !(held || retries.get() > 0)) {
      return request;
    }
    long left = Math.max(1, PoliteClient.nanos(request.timeout().get()) - spent);
    return HttpRequest.newBuilder(request, (name, value) -> true)
        .timeout(Duration.ofNanos(left))
        .build();
  }

  /**
   * Plans a retry, if there may be one.
   *
   * @param askedNanos the least wait, or {@link HttpTimeHeaders#NONE}
   * @param paced whether the origin's queue meters the retry, which then adds no load to budget for
   * @param before what to do when the wait is over
   */
  private boolean retry(long askedNanos, boolean paced, Runnable before) {
    long now = settings.clock().nanos();
    long at = now + Math.max(askedNanos, settings.backOffNanos(retries.get()));
    boolean inTime = Math.max(at, now + askedNanos + mostJitter(askedNanos)) < waitsUntil;
    if (!repeatable || retries.get() >= settings.maxRetries() || !inTime || result.isDone()) {
      return false;
    }
    if (!paced && !origin.budget.tryRetry()) {
      tally.overBudget.increment();
      return false;
    }
    retries.incrementAndGet();
    waitingSince = now;
    settings.at(
        at,
        result,
        () -> {
          before.run();
          origin.enter(this, true);
        });
    return true;
  }

  private static long mostJitter(long askedNanos) {
    return Math.min(askedNanos / 4, PerHostRequestPacer.SECOND);
  }

  /** The wait that a refusal names: its Retry-After or, failing that, a spent limit's reset. */
  private static long askedNanos(
      ResponseInfo info, @Nullable ServerAdvertisedQuota quota, long epochMillis) {
    if (!RETRYABLE_STATUSES.contains(info.statusCode())) {
      return HttpTimeHeaders.NONE;
    }
    HttpHeaders headers = info.headers();
    long asked =
        HttpTimeHeaders.retryAfterNanos(
            ServerAdvertisedQuota.first(headers, "Retry-After"),
            ServerAdvertisedQuota.first(headers, "Date"),
            epochMillis);
    boolean unspecified = asked == HttpTimeHeaders.NONE && info.statusCode() == 429;
    return unspecified && quota != null && quota.remaining() == 0 ? quota.resetNanos() : asked;
  }

  private final class CallAttempt implements BodyHandler<T> {
    private final long number;
    private final AtomicBoolean reported = new AtomicBoolean();
    private volatile boolean replaced;

    CallAttempt(long number) {
      this.number = number;
    }

    @Override
    public BodySubscriber<T> apply(ResponseInfo info) {
      long now = settings.clock().nanos();
      long epochMillis = settings.clock().epochMillisAt(now);
      ServerAdvertisedQuota quota = ServerAdvertisedQuota.read(info.headers(), epochMillis);
      long asked = askedNanos(info, quota, epochMillis);
      boolean overLimit = info.statusCode() == 429;
      boolean retryable = RETRYABLE_STATUSES.contains(info.statusCode());
      if (!reported.getAndSet(true)) {
        origin.updatePacer(
            (pace, callsWait) -> {
              if (asked > 0) {
                long jitter = settings.jitter(mostJitter(asked));
                pace.refused(number, quota, overLimit, asked, jitter, now);
              } else if (retryable) {
                pace.lost();
              } else {
                pace.passed(number, quota, callsWait, now);
              }
            });
      }
      DiscardingBodySubscriber<T> drain = new DiscardingBodySubscriber<>();
      if (result.isDone() || (retryable && retry(asked, overLimit && asked > 0, drain::stop))) {
        replaced = true;
        result.whenComplete((response, failure) -> drain.stop());
        return drain;
      }
      return handler.apply(info);
    }

    void ended(@Nullable HttpResponse<T> response, @Nullable Throwable failure) {
      boolean noResponse = !reported.getAndSet(true);
      if (noResponse) {
        origin.updatePacer((pace, callsWait) -> pace.lost());
      }
      if (replaced) {
        return;
      }
      if (failure != null) {
        Throwable wrapped = failure instanceof CompletionException ? failure.getCause() : null;
        Throwable cause = wrapped == null ? failure : wrapped;
        boolean mayPass = cause instanceof IOException && !(cause instanceof SSLHandshakeException);
        if (!(noResponse && mayPass && retry(HttpTimeHeaders.NONE, false, () -> {}))) {
          result.completeExceptionally(cause);
        }
      } else if (response != null && !result.complete(response)) {
        abandon(response);
      }
    }

    /** A streamed body holds its connection until it is closed. */
    private void abandon(HttpResponse<T> response) {
      if (response.body() instanceof AutoCloseable body) {
        try {
          body.close();
        } catch (Exception e) {
          // The caller has gone, so there is nobody to tell.
        }
      }
    }
  }

  /** As with the JDK's client, {@code cancel(true)} on a dependent stage ends the call too. */
  private static final class AbortableFuture<V> extends CompletableFuture<V> {
    private final @Nullable CompletableFuture<?> call;

    AbortableFuture(@Nullable CompletableFuture<?> call) {
      this.call = call;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
      return new AbortableFuture<>(call == null ? this : call);
    }

    @Override
    public boolean cancel(boolean abort) {
      boolean cancelled = super.cancel(abort);
      if (cancelled && abort && call != null) {
        call.cancel(true);
      }
      return cancelled;
    }
  }
}
