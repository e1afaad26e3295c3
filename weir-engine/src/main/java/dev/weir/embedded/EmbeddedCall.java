package dev.weir.embedded;

import dev.weir.engine.admission.Ticket;
import dev.weir.engine.admission.UpstreamSlotRequest;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.AttemptResult.AttemptEnd;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.request.RequestView;
import dev.weir.schedule.Scheduler;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A ticket for threads that have no event loop. Any thread may call it.
 *
 * <p>It schedules its ticket's steps under a lock. A call that need not pause runs wholly in the
 * threads that invoke it; the steps after a pause run in Weir's own.
 */
public final class EmbeddedCall implements Scheduler {
  /** The statuses that {@code charge_on} sees for a call in code. */
  public static final int SUCCEEDED = 200;

  public static final int FAILED = 500;

  /** What nginx logs for a client that left before any response. */
  private static final int CLIENT_CLOSED_REQUEST = 499;

  final EmbeddedEngine engine;
  final EmbeddedPolicy policy;
  final Ticket ticket;
  private final ReentrantLock lock = new ReentrantLock();

  /** Whether a wait is surely the application's, and not that of a slow upload. */
  private final boolean hasNoUpload;

  private long startedAt;
  private Ticket.NextAction action = Ticket.NextAction.PENDING;
  private @Nullable CompletableFuture<EmbeddedCall> paused;
  private boolean responseStarted;
  private boolean finished;

  EmbeddedCall(EmbeddedEngine engine, RequestView request) {
    this.engine = engine;
    this.policy = engine.current();
    this.hasNoUpload = request.method().equals("GET") || request.method().equals("HEAD");
    this.ticket = policy.compiled().admission().open(request, this, this::resume);
  }

  EmbeddedCall(EmbeddedEngine engine, String route, @Nullable String client) {
    this.engine = engine;
    this.policy = engine.current();
    this.hasNoUpload = false;
    this.ticket =
        policy.compiled().admission().openCall(policy.route(route), client, this, this::resume);
  }

  /**
   * Asks for the decision.
   *
   * @return null if that is made; else a future of it, which completes in a thread that must not be
   *     kept
   */
  public @Nullable CompletableFuture<EmbeddedCall> start() {
    lock.lock();
    try {
      startedAt = nanos();
      action = ticket.advance(startedAt);
      paused = action == Ticket.NextAction.PENDING ? new CompletableFuture<>() : null;
      return paused;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Asks for the decision, and waits for it.
   *
   * @throws CancellationException if the thread is interrupted, which ends the call
   */
  public void decide() {
    CompletableFuture<EmbeddedCall> later = start();
    if (later == null) {
      return;
    }
    try {
      later.get();
    } catch (InterruptedException e) {
      clientDisconnected();
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for Weir");
    } catch (ExecutionException e) {
      clientDisconnected();
      throw new IllegalStateException(e.getCause());
    }
  }

  public Ticket ticket() {
    return ticket;
  }

  public Ticket.NextAction action() {
    return action;
  }

  /**
   * Weir's own response to a decided request, which ends the call; null if the application's is.
   */
  public @Nullable EmbeddedResponse localResponse() {
    return EmbeddedResponse.of(this);
  }

  /** Gives the headers to set on the application's response. */
  public void forEachHeader(BiConsumer<String, String> set) {
    EmbeddedResponse.forEachHeader(this, set);
  }

  /**
   * The response has begun: the breaker hears of it, and the slot is free. The first call counts.
   */
  public void responseStarted(int status) {
    lock.lock();
    try {
      if (!responseStarted) {
        endAttempt(AttemptEnd.RESPONDED, status, nanos());
      }
    } finally {
      lock.unlock();
    }
  }

  /** Notes, before the end, that the application ran out of time. */
  public void timedOut() {
    lock.lock();
    try {
      UpstreamSlotRequest slot = ticket.permits().slot();
      if (slot != null) {
        slot.timedOut();
      }
    } finally {
      lock.unlock();
    }
  }

  /** The application's response is complete. Only the first ending of a call counts. */
  public void completed(int status) {
    end(AttemptEnd.RESPONDED, status, "allowed");
  }

  /** The application threw, or aborted its response. */
  public void failed(int status) {
    end(AttemptEnd.BROKEN, status, "failed");
  }

  public void clientDisconnected() {
    end(hasNoUpload ? AttemptEnd.CLIENT_LEFT : AttemptEnd.NONE, 0, "cancelled");
  }

  /** Ends the call if it is still undecided. */
  public void cancelIfPending() {
    lock.lock();
    try {
      if (action == Ticket.NextAction.PENDING) {
        clientDisconnected();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Turns a call that would fall back into a refusal. */
  void noFallbackResponded() {
    lock.lock();
    try {
      ticket.noFallbackResponded(nanos());
    } finally {
      lock.unlock();
    }
  }

  public void end(AttemptEnd cause, int status, String label) {
    long now = nanos();
    lock.lock();
    try {
      if (finished) {
        return;
      }
      finished = true;
      if (!responseStarted && cause != AttemptEnd.NONE && action == Ticket.NextAction.FORWARD) {
        endAttempt(cause, cause == AttemptEnd.RESPONDED ? status : 0, now);
      }
      ticket.finish(status, now);
    } finally {
      lock.unlock();
    }
    engine
        .observer()
        .ended(routeName(), status == 0 ? CLIENT_CLOSED_REQUEST : status, label, now - startedAt);
  }

  String routeName() {
    CompiledRoute route = ticket.route();
    return route == null ? "" : route.route().name();
  }

  /** The {@code outcome} label of a call that was refused. */
  public String refusalLabel() {
    return switch (ticket.decision().reason()) {
      case OVER_LIMIT, MISSING_KEY -> "refused";
      case FORBIDDEN -> "denied";
      case BAD_TARGET -> "invalid";
      case BREAKER_OPEN -> "open";
      case ROUTE_OFF -> "off";
      case STORE_UNAVAILABLE -> "store_away";
      default -> ticket.decision().reason().name().toLowerCase(Locale.ROOT);
    };
  }

  private void endAttempt(AttemptEnd cause, int status, long now) {
    responseStarted = true;
    ticket.attemptEnded(new AttemptResult(cause, status, now - ticket.decision().decidedAt()), now);
  }

  private void resume() {
    if (action == Ticket.NextAction.PENDING) {
      action = ticket.advance(nanos());
    }
  }

  @Override
  public long nanos() {
    return engine.clock.nanos();
  }

  @Override
  public void execute(Runnable next) {
    engine.steps.execute(() -> run(next));
  }

  @Override
  public ScheduledTask schedule(Runnable next, long atNanos) {
    CompletableFuture<Void> due = engine.clock.when(atNanos);
    due.thenRun(() -> execute(next));
    return () -> due.cancel(false);
  }

  private void run(Runnable next) {
    CompletableFuture<EmbeddedCall> decided;
    lock.lock();
    try {
      next.run();
      decided = action == Ticket.NextAction.PENDING ? null : paused;
    } catch (RuntimeException e) {
      if (paused != null) {
        paused.completeExceptionally(e);
      }
      throw e;
    } finally {
      lock.unlock();
    }
    if (decided != null) {
      decided.complete(this);
    }
  }
}
