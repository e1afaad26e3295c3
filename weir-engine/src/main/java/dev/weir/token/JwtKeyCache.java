package dev.weir.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.value.PublicKeyTypes;
import dev.weir.policy.JwtSettings;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The last good keys from one source, kept fresh by a thread of its own. Thread-safe. */
final class JwtKeyCache {
  private static final long TICK_MILLIS = 250;
  private static final long JWKS_NANOS = Duration.ofMinutes(1).toNanos();
  private static final long FILE_NANOS = Duration.ofSeconds(1).toNanos();

  /** Between retries, and between fetches that tokens ask for, after the first two. */
  private static final long PACE_NANOS = Duration.ofSeconds(5).toNanos();

  private interface KeyLoader {
    List<JwtVerificationKey> read() throws IOException;
  }

  final JwtSettings.KeyProvider source;
  private final Clock clock;
  private final Consumer<String> warnings;
  private final @Nullable KeyLoader origin;
  private volatile Set<JwtVerificationKey> keys = Set.of();

  private @Nullable ScheduledExecutorService thread;
  private @Nullable CompletableFuture<Void> reading;
  private @Nullable String fault;
  private boolean closed;
  private long refreshAt;
  private long askedUntil;

  JwtKeyCache(JwtSettings.KeyProvider source, Clock clock, Consumer<String> warnings) {
    this.source = source;
    this.clock = clock;
    this.warnings = warnings;
    if (source instanceof JwtSettings.Secret secret) {
      keys =
          Set.of(
              new JwtVerificationKey(
                  null, null, new SecretKeySpec(secret.text().getBytes(UTF_8), "HMAC")));
      origin = null;
    } else if (source instanceof JwtSettings.Pem pem) {
      keys = Set.copyOf(nameless(pem.keys()));
      Path file = pem.file();
      origin = file == null ? null : () -> nameless(PublicKeyTypes.read(file));
    } else {
      origin = new JwksEndpoint(((JwtSettings.Jwks) source).url())::fetch;
    }
  }

  /** The same object for as long as the keys are the same. */
  Set<JwtVerificationKey> keys() {
    return keys;
  }

  /** Starts reading the keys, now and then again and again. A second call does nothing. */
  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the thread.
  synchronized void keepFresh() {
    if (thread == null && origin != null && !closed) {
      thread = Executors.newSingleThreadScheduledExecutor(FairWorkQueue.threads("weir-keys"));
      tick();
      thread.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  /** A fetch that may bring a key which a token asks for, or null if it is too soon for one. */
  synchronized @Nullable CompletableFuture<Void> lookForNewKeys() {
    if (!(source instanceof JwtSettings.Jwks)) {
      return null;
    }
    long now = clock.nanos();
    if (reading == null && askedUntil - now <= PACE_NANOS) {
      askedUntil = Math.max(askedUntil, now) + PACE_NANOS;
      startReading();
    }
    return reading;
  }

  /** A read that has started still ends, for the tokens that wait for it. */
  synchronized void close() {
    closed = true;
    if (thread != null) {
      thread.shutdown();
    }
  }

  private synchronized void tick() {
    if (reading == null && clock.nanos() >= refreshAt) {
      startReading();
    }
  }

  private void startReading() {
    if (thread != null && !closed) {
      reading = CompletableFuture.runAsync(this::read, thread);
    }
  }

  private void read() {
    String failure = null;
    try {
      Set<JwtVerificationKey> fresh = Set.copyOf(Objects.requireNonNull(origin).read());
      if (!fresh.equals(keys)) {
        keys = fresh;
      }
    } catch (IOException | RuntimeException e) {
      failure = String.valueOf(e.getMessage());
    }
    ended(
        failure != null && source instanceof JwtSettings.Jwks jwks
            ? jwks.redactor().over(failure)
            : failure);
  }

  private synchronized void ended(@Nullable String failure) {
    reading = null;
    boolean remote = source instanceof JwtSettings.Jwks;
    refreshAt = clock.nanos() + (!remote ? FILE_NANOS : failure == null ? JWKS_NANOS : PACE_NANOS);
    String what = "the keys of jwt." + (remote ? "jwks" : "public_key");
    if (failure != null && !failure.equals(fault)) {
      String effect = keys.isEmpty() ? "no token counts" : "the last good ones serve";
      warnings.accept("%s cannot be read, so %s: %s".formatted(what, effect, failure));
    } else if (failure == null && fault != null) {
      warnings.accept(what + " can be read again");
    }
    fault = failure;
  }

  private static List<JwtVerificationKey> nameless(List<PublicKey> keys) {
    return keys.stream().map(key -> new JwtVerificationKey(null, null, key)).toList();
  }
}
