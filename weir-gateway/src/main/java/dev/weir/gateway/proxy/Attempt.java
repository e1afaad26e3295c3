package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.Outcome;
import dev.weir.gateway.fallback.cache.Recording;
import dev.weir.gateway.loop.Deadline;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.stream.Breakage;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.Protocol;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.stream.ServerStream;
import dev.weir.gateway.upstream.Lease;
import dev.weir.policy.Upstream;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One try at one server. It moves both bodies, reading each side only as fast as the other takes,
 * and times the server only while the server is the one that is waited for.
 *
 * <p>While a retry or a fallback could still answer instead, it holds the server's answer back: a
 * failing one until the exchange has decided, and a good one until its body has begun.
 */
final class Attempt implements Counterpart, Lease.Borrower, ServerStream.Listener, Runnable {
  private static final int MAX_INTERIM_ANSWERS = 16;

  private enum Phase {
    AWAITING,
    /** A good head is held. */
    STARTING,
    /** A failing answer is held, and the exchange does not know yet. */
    FAILING,
    /** The exchange knows that it failed. */
    FAILED,
    RELAYING
  }

  final Destination to;

  /** Whether this goes to the route's own upstream, rather than a fallback's. */
  final boolean primary;

  private final Exchange exchange;
  private final Loop loop;
  private final Deadline deadline;
  private final @Nullable Lease lease;
  private final @Nullable Slot slot;
  private @Nullable ServerStream stream;
  private Phase phase = Phase.AWAITING;
  private @Nullable HeldAnswer held;
  private @Nullable Problem problem;
  private @Nullable Onlookers onlookers;

  /** Latency counts from here: the end of the request, so that a slow upload is no slow call. */
  private long sentAt;

  private long latencyNanos;
  private int status;
  private int interimAnswers;
  private @Nullable Outcome outcome;
  private boolean reachedServer;
  private boolean reconnected;
  private boolean uploading;
  private boolean responsePaused;
  private boolean released;

  Attempt(
      Exchange exchange,
      Destination to,
      @Nullable Lease lease,
      @Nullable Slot slot,
      boolean primary) {
    this.exchange = exchange;
    this.to = to;
    this.lease = lease;
    this.slot = slot;
    this.primary = primary;
    this.loop = exchange.loop;
    this.deadline = loop.deadline(this);
    this.sentAt = loop.now();
  }

  void start() {
    if (lease == null) {
      fail(Problem.NO_SERVER, Outcome.IGNORED);
    } else {
      allow(to.servers().timeouts().connect());
      lease.connect(
          exchange.request,
          exchange.isRepeatable() && !exchange.request.hasBody(),
          reconnected,
          this);
    }
  }

  // The request.

  @Override
  public void onStream(ServerStream open) {
    stream = open;
    uploading = true;
    to.send(exchange, requireNonNull(lease), open, this);
    exchange.body.replay(open);
    if (exchange.body.hasEnded()) {
      onRequestEnd();
    } else {
      if (slot != null) {
        slot.uploading(() -> stream == null || stream.isWritable());
      }
      onWritable();
      onRequestLull();
    }
  }

  @Override
  public void onRequestData(ByteBuf data) {
    ServerStream open = requireNonNull(stream);
    open.sendData(data);
    sentAt = loop.now();
    if (!open.isWritable()) {
      exchange.caller.setReading(false);
    }
    watchServer();
  }

  @Override
  public void onRequestEnd() {
    if (uploading && stream != null) {
      uploading = false;
      if (slot != null) {
        slot.uploaded();
      }
      watchServer();
      stream.sendEnd(exchange.body.trailers());
    }
  }

  @Override
  public void onRequestLull() {
    if (stream != null) {
      stream.flush();
    }
  }

  @Override
  public void onWritable() {
    if (uploading && stream != null) {
      watchServer();
      exchange.caller.setReading(stream.isWritable());
    }
  }

  // The answer.

  @Override
  public void onHead(ResponseHead response) {
    if (response.isInterim()) {
      // Weir has answered any Expect itself, and HTTP/1.0 knows no interim answers.
      if (response.status().code() != 100
          && exchange.request.version() != Protocol.HTTP_1_0
          && ++interimAnswers <= MAX_INTERIM_ANSWERS) {
        exchange.relay(response, this);
      }
      return;
    }
    reachedServer = true;
    latencyNanos = loop.now() - sentAt;
    to.latency().record(loop, latencyNanos);
    boolean failing = hearStatus(response.status().code(), response.headers());
    if ((failing || response.contentLength() > 0) && exchange.hasRecourse(to)) {
      held = new HeldAnswer(response);
      phase = failing ? Phase.FAILING : Phase.STARTING;
      watchServer();
    } else {
      relay(response);
    }
  }

  /** Takes in the status of a head or of gRPC's trailers, and says whether it is a failure. */
  private boolean hearStatus(int httpStatus, HttpHeaders fields) {
    status = exchange.request.isGrpc() ? Grpc.httpStatus(fields, httpStatus) : httpStatus;
    if (slot != null) {
      slot.answered(status, fields, latencyNanos);
    }
    boolean failing = exchange.ticket.outcomeOf(status) == Outcome.FAILURE;
    if (failing) {
      judge(Outcome.FAILURE);
    }
    return failing;
  }

  private void relay(ResponseHead response) {
    held = null;
    phase = Phase.RELAYING;
    freeSlot();
    if (!primary) {
      exchange.degrade(FallbackKind.UPSTREAM);
    }
    Recording recording =
        outcome == null ? exchange.site.noteAnswer(exchange, response, primary, sentAt) : null;
    onlookers = Onlookers.of(exchange, response, recording);
    if (response.isEndless()) {
      judge(Outcome.SUCCESS);
    }
    reportToBreaker();
    watchServer();
    exchange.relay(response, this);
    if (status == 101) {
      uploading = true;
      onWritable();
    }
  }

  @Override
  public void onData(ByteBuf data) {
    if (phase == Phase.STARTING) {
      relay(requireNonNull(held).head);
    }
    if (held != null) {
      responsePaused = !held.add(data);
    } else {
      pass(data);
      responsePaused = !exchange.caller.isWritable();
    }
    if (responsePaused) {
      requireNonNull(stream).setReading(false);
    }
    watchServer();
  }

  private void pass(ByteBuf data) {
    if (onlookers != null) {
      onlookers.add(data);
    }
    exchange.caller.sendData(data);
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    stream = null;
    if (phase == Phase.STARTING) {
      relay(requireNonNull(held).head);
    }
    if (held != null) {
      held.trailers = trailers;
      release();
      onLull();
      return;
    }
    if (!trailers.isEmpty() && exchange.request.isGrpc()) {
      hearStatus(status, trailers);
      freeSlot();
    }
    judge(Outcome.SUCCESS);
    reportToBreaker();
    if (onlookers != null) {
      onlookers.end(trailers);
      onlookers = null;
    }
    exchange.relayEnd(trailers, status);
  }

  /** A failing answer has by now mostly been read whole, which saves its connection. */
  @Override
  public void onLull() {
    if (phase == Phase.FAILING) {
      tellOfFailure();
    } else {
      exchange.caller.flush();
    }
  }

  @Override
  public void onCallerWritable() {
    if (responsePaused && held == null && stream != null) {
      responsePaused = false;
      watchServer();
      stream.setReading(true);
    }
  }

  // Failure.

  @Override
  public void onUnreachable() {
    fail(Problem.UNREACHABLE, Outcome.FAILURE);
  }

  @Override
  public void onBusy() {
    fail(Problem.BUSY, Outcome.IGNORED);
  }

  /**
   * A connection that ends as it is reused, or turns a request down unseen, says nothing of health.
   */
  @Override
  public void onBroken(Breakage how) {
    stream = null;
    reachedServer |= how != Breakage.UNSEEN;
    boolean harmless = how == Breakage.UNSEEN || (how == Breakage.STALE && exchange.isRepeatable());
    if (harmless && !reconnected && exchange.body.isWhole()) {
      reconnected = true;
      exchange.caller.setReading(false);
      start();
    } else {
      fail(Problem.BROKEN, Outcome.FAILURE);
    }
  }

  /** The deadline has passed. */
  @Override
  public void run() {
    if (stream == null && requireNonNull(lease).isWaiting()) {
      onBusy();
    } else {
      reachedServer |= stream != null;
      fail(Problem.TIMED_OUT, Outcome.FAILURE);
    }
  }

  private void fail(Problem why, Outcome counted) {
    if (phase == Phase.AWAITING) {
      latencyNanos = loop.now() - sentAt;
    }
    judge(counted);
    problem = why;
    if (slot != null) {
      slot.failed(why, latencyNanos);
    }
    cancel();
    if (phase == Phase.RELAYING) {
      reportToBreaker();
      exchange.answer(why, Ending.FAILED);
    } else if (phase != Phase.FAILED) {
      tellOfFailure();
    }
  }

  private void tellOfFailure() {
    phase = Phase.FAILED;
    uploading = false;
    exchange.onFailed(this);
  }

  /** Gives the caller this attempt's failure, since nothing better has turned up. */
  void answerWithFailure() {
    HeldAnswer answer = held;
    if (answer == null) {
      exchange.answer(requireNonNull(problem), Ending.FAILED);
      return;
    }
    relay(answer.head);
    answer.sendBody(this::pass);
    if (answer.trailers != null) {
      onEnd(answer.trailers);
    } else {
      exchange.caller.flush();
      onCallerWritable();
    }
  }

  boolean reachedServer() {
    return reachedServer;
  }

  /** Another server, if the upstream has one and its budget allows a retry. */
  @Nullable Lease nextServer() {
    return lease == null ? null : to.servers().retry(loop, lease);
  }

  /** The breaker hears of a request once, so of its last attempt. */
  void reportToBreaker() {
    if (primary && outcome != null) {
      exchange.ticket.attemptEnded(outcome, latencyNanos, loop.now());
    }
  }

  private void freeSlot() {
    if (slot != null) {
      slot.end();
    }
  }

  private void judge(Outcome verdict) {
    if (outcome == null) {
      outcome = verdict;
      if (lease != null) {
        lease.judge(verdict);
      }
    }
  }

  @Override
  public void cancel() {
    held = null;
    if (onlookers != null) {
      onlookers.cut();
      onlookers = null;
    }
    if (stream != null) {
      stream.abort();
      stream = null;
    }
    release();
  }

  private void release() {
    deadline.cancel();
    if (lease != null && !released) {
      released = true;
      lease.release();
    }
  }

  private void watchServer() {
    if (stream == null) {
      return;
    }
    Upstream.Timeouts timeouts = to.servers().timeouts();
    if (phase != Phase.AWAITING ? !responsePaused : uploading && !stream.isWritable()) {
      allow(timeouts.idle());
    } else if (phase == Phase.AWAITING && !uploading) {
      allow(timeouts.response());
    } else {
      deadline.suspend();
    }
  }

  private void allow(Duration time) {
    deadline.set(loop.now() + time.toNanos());
  }
}
