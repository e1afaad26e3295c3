package dev.weir.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.request.IpAddress;
import dev.weir.request.Sha256;
import dev.weir.time.Clock;
import dev.weir.token.JwtValidator.ValidationResult;
import dev.weir.token.TokenClaims.Status;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Verifies tokens under one policy's settings, and remembers the good ones by their hashes. Only
 * good ones are remembered, each once however it is spelt, so junk pushes none out. Thread-safe.
 *
 * <p>There are two generations: when the young one is full the old one is dropped, and a token that
 * is found in the old one moves to the young.
 */
public final class CachingJwtVerifier {
  private static final int GENERATION = 100_000;

  final JwtValidator validator;
  private final JwtKeyCache keyCache;
  private final FairWorkQueue queue;
  private final Clock clock;
  private final Consumer<Status> statusCounter;
  private volatile Map<ByteBuffer, ValidationResult> young = new ConcurrentHashMap<>();
  private volatile Map<ByteBuffer, ValidationResult> old = Map.of();

  CachingJwtVerifier(
      JwtValidator validator,
      JwtKeyCache keyCache,
      FairWorkQueue queue,
      Clock clock,
      Consumer<Status> statusCounter) {
    this.validator = validator;
    this.keyCache = keyCache;
    this.queue = queue;
    this.clock = clock;
    this.statusCounter = statusCounter;
  }

  /** The claims of a token that was verified before and is still good. It never blocks. */
  public @Nullable TokenClaims recall(LenientJwt token, long now) {
    ByteBuffer hash = hash(token);
    ValidationResult found = young.get(hash);
    if (found == null) {
      found = old.get(hash);
      if (found == null) {
        return null;
      }
      remember(hash, found);
    }
    long millis = clock.epochMillisAt(now);
    boolean holds = millis >= found.fromMillis() && millis < found.untilMillis();
    return holds && isSigned(found) ? found.claims() : null;
  }

  /** Counts a text that is too broken to be worth verifying. */
  public TokenClaims rejectMalformed() {
    statusCounter.accept(Status.MALFORMED);
    return TokenClaims.of(Status.MALFORMED);
  }

  @SuppressWarnings("ReferenceEquality") // Any change of keys makes a new set.
  private boolean isSigned(ValidationResult found) {
    return found.keys() == keyCache.keys();
  }

  /**
   * Verifies a token on another thread, in its client's turn.
   *
   * @param done hears the result once, on any thread
   */
  public void verify(LenientJwt token, IpAddress from, Consumer<TokenClaims> done) {
    IpAddress clientAddress = from.clientNetwork();
    if (queue.enter(clientAddress)) {
      queue.run(clientAddress, () -> inspect(token, clientAddress, true, done));
    } else {
      statusCounter.accept(Status.TOO_BUSY);
      done.accept(TokenClaims.of(Status.TOO_BUSY));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The job goes on however the fetch ends.
  private void inspect(
      LenientJwt token, IpAddress clientAddress, boolean mayFetch, Consumer<TokenClaims> done) {
    keyCache.keepFresh();
    TokenClaims claims = recall(token, clock.nanos());
    if (claims == null) {
      var keys = keyCache.keys();
      ValidationResult found =
          validator.inspect(token.text(), keys, clock.epochMillisAt(clock.nanos()));
      if (mayFetch && found.keyMayBeNew()) {
        Runnable again =
            () -> queue.run(clientAddress, () -> inspect(token, clientAddress, false, done));
        CompletableFuture<Void> fetch = keyCache.lookForNewKeys();
        if (fetch != null) {
          fetch.whenComplete((nothing, failure) -> again.run());
          return;
        } else if (!keys.equals(keyCache.keys())) {
          again.run();
          return;
        }
      }
      claims = found.claims();
      statusCounter.accept(claims.status());
      if (claims.status() == Status.GOOD) {
        remember(hash(token), found);
      }
    }
    queue.leave(clientAddress);
    done.accept(claims);
  }

  private synchronized void remember(ByteBuffer hash, ValidationResult found) {
    if (young.size() >= GENERATION) {
      old = young;
      young = new ConcurrentHashMap<>();
    }
    young.put(hash, found);
  }

  private static ByteBuffer hash(LenientJwt token) {
    return ByteBuffer.wrap(Sha256.of(token.identity().getBytes(UTF_8)));
  }
}
