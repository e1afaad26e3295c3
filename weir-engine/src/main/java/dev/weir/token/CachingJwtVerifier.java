package dev.weir.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.request.IpAddress;
import dev.weir.request.Sha256;
import dev.weir.time.Clock;
import dev.weir.token.JwtValidator.Finding;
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

  final JwtValidator inspection;
  private final JwtKeyCache ring;
  private final FairWorkQueue queue;
  private final Clock clock;
  private final Consumer<Status> tally;
  private volatile Map<ByteBuffer, Finding> young = new ConcurrentHashMap<>();
  private volatile Map<ByteBuffer, Finding> old = Map.of();

  CachingJwtVerifier(
      JwtValidator inspection,
      JwtKeyCache ring,
      FairWorkQueue queue,
      Clock clock,
      Consumer<Status> tally) {
    this.inspection = inspection;
    this.ring = ring;
    this.queue = queue;
    this.clock = clock;
    this.tally = tally;
  }

  /** The claims of a token that was verified before and is still good. It never blocks. */
  public @Nullable TokenClaims recall(LenientJwt token, long now) {
    ByteBuffer hash = hash(token);
    Finding found = young.get(hash);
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
    tally.accept(Status.MALFORMED);
    return TokenClaims.of(Status.MALFORMED);
  }

  @SuppressWarnings("ReferenceEquality") // Any change of keys makes a new set.
  private boolean isSigned(Finding found) {
    return found.keys() == ring.keys();
  }

  /**
   * Verifies a token on another thread, in its caller's turn.
   *
   * @param done hears the result once, on any thread
   */
  public void verify(LenientJwt token, IpAddress from, Consumer<TokenClaims> done) {
    IpAddress caller = from.caller();
    if (queue.enter(caller)) {
      queue.run(caller, () -> inspect(token, caller, true, done));
    } else {
      tally.accept(Status.TOO_BUSY);
      done.accept(TokenClaims.of(Status.TOO_BUSY));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The job goes on however the fetch ends.
  private void inspect(
      LenientJwt token, IpAddress caller, boolean mayFetch, Consumer<TokenClaims> done) {
    ring.keepFresh();
    TokenClaims claims = recall(token, clock.nanos());
    if (claims == null) {
      var keys = ring.keys();
      Finding found = inspection.inspect(token.text(), keys, clock.epochMillisAt(clock.nanos()));
      if (mayFetch && found.keyMayBeNew()) {
        Runnable again = () -> queue.run(caller, () -> inspect(token, caller, false, done));
        CompletableFuture<Void> fetch = ring.lookForNewKeys();
        if (fetch != null) {
          fetch.whenComplete((nothing, failure) -> again.run());
          return;
        } else if (!keys.equals(ring.keys())) {
          again.run();
          return;
        }
      }
      claims = found.claims();
      tally.accept(claims.status());
      if (claims.status() == Status.GOOD) {
        remember(hash(token), found);
      }
    }
    queue.leave(caller);
    done.accept(claims);
  }

  private synchronized void remember(ByteBuffer hash, Finding found) {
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
