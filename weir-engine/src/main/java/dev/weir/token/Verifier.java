package dev.weir.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.request.Address;
import dev.weir.request.Sha256;
import dev.weir.time.Clock;
import dev.weir.token.Claims.Status;
import dev.weir.token.Inspection.Finding;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Verifies tokens under one policy's settings, and remembers the good ones by their hashes. Only
 * good ones are remembered, so junk pushes none out. Thread-safe.
 *
 * <p>There are two generations: when the young one is full the old one is dropped, and a token that
 * is found in the old one moves to the young.
 */
public final class Verifier {
  private static final int GENERATION = 100_000;

  final Inspection inspection;
  private final KeyRing ring;
  private final FairQueue queue;
  private final Clock clock;
  private final Consumer<Status> tally;
  private volatile Map<ByteBuffer, Finding> young = new ConcurrentHashMap<>();
  private volatile Map<ByteBuffer, Finding> old = Map.of();

  Verifier(
      Inspection inspection, KeyRing ring, FairQueue queue, Clock clock, Consumer<Status> tally) {
    this.inspection = inspection;
    this.ring = ring;
    this.queue = queue;
    this.clock = clock;
    this.tally = tally;
  }

  /** The claims of a token that was verified before and is still good. It never blocks. */
  public @Nullable Claims recall(String token, long now) {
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

  @SuppressWarnings("ReferenceEquality") // Any change of keys makes a new set.
  private boolean isSigned(Finding found) {
    return found.keys() == ring.keys();
  }

  /**
   * Verifies a token on another thread, in its caller's turn.
   *
   * @param done hears the result once, on any thread
   */
  public void verify(String token, Address from, Consumer<Claims> done) {
    Address caller = from.caller();
    if (queue.enter(caller)) {
      queue.run(caller, () -> inspect(token, caller, true, done));
    } else {
      tally.accept(Status.TOO_BUSY);
      done.accept(Claims.of(Status.TOO_BUSY));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The job goes on however the fetch ends.
  private void inspect(String token, Address caller, boolean mayFetch, Consumer<Claims> done) {
    ring.keepFresh();
    Claims claims = recall(token, clock.nanos());
    if (claims == null) {
      var keys = ring.keys();
      Finding found = inspection.inspect(token, keys, clock.epochMillisAt(clock.nanos()));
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

  private static ByteBuffer hash(String token) {
    return ByteBuffer.wrap(Sha256.of(token.getBytes(UTF_8)));
  }
}
