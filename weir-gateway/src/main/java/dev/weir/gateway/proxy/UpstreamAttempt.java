package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.route.AttemptResult.AttemptEnd;
import dev.weir.gateway.filter.BuiltInFilterContext;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.http.StreamFailure;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.pipeline.BodyPipeline;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.upstream.PinnedConnection;
import dev.weir.gateway.upstream.UpstreamServerLease;
import dev.weir.policy.Upstream;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One try at one server. It moves both bodies, reading each side only as fast as the other takes,
 * and times the server only while the server is the one that is waited for.
 *
 * <p>While a retry or a fallback could still respond instead, it holds the server's response back:
 * a failing one until the exchange has decided, and a good one until its body has begun.
 */
final class UpstreamAttempt
    implements ResponseSource,
        UpstreamServerLease.ConnectionCallback,
        UpstreamStream.ResponseListener,
        Runnable {
  private static final int MAX_INTERIM_RESPONSES = 16;

  /** How long a breaker's probe may wait for its client's upload before another may go. */
  private static final long PROBE_UPLOAD_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private enum AttemptPhase {
    AWAITING,
    /** A good header section is held. */
    STARTING,
    /** A failing response is held, and the exchange does not know yet. */
    FAILING,
    /** The exchange knows that it failed. */
    FAILED,
    RELAYING
  }

  final UpstreamTarget to;

  /** Whether this goes to the route's own upstream, rather than a fallback's. */
  final boolean primary;

  final AttemptReporter reporter;

  private final Exchange exchange;
  private final OutgoingRequest outgoing;
  private final WorkerEventLoop loop;
  private final Deadline deadline;
  private final @Nullable UpstreamServerLease lease;
  private final @Nullable UpstreamConcurrencySlot slot;
  private @Nullable UpstreamStream stream;
  private AttemptPhase phase = AttemptPhase.AWAITING;
  private @Nullable BufferedUpstreamResponse held;
  private @Nullable ProblemResponse problem;

  /** Null unless filters change the request's body. */
  private @Nullable BodyPipeline requestBody;

  /** Latency counts from here: the end of the request, so that a slow upload is no slow call. */
  private long sentAt;

  /** When the client was last given a part of the response, or last asked for more. */
  private long relayedAt = Long.MIN_VALUE;

  private boolean lengthKnown;

  private int interimResponses;

  private boolean reachedServer;
  private boolean reconnected;
  private boolean uploading;
  private boolean responsePaused;
  private boolean released;

  UpstreamAttempt(
      Exchange exchange,
      UpstreamTarget to,
      @Nullable UpstreamServerLease lease,
      @Nullable UpstreamConcurrencySlot slot,
      boolean primary) {
    this.exchange = exchange;
    this.to = to;
    this.lease = lease;
    this.slot = slot;
    this.primary = primary;
    this.reporter = new AttemptReporter(exchange, lease, slot, primary);
    this.loop = exchange.loop;
    this.outgoing = exchange.upstream.outgoing();
    this.deadline = loop.deadline(this);
    this.sentAt = loop.now();
  }

  void start() {
    if (lease == null) {
      fail(ProblemResponse.NO_SERVER, AttemptEnd.NONE);
    } else {
      allow(to.servers().timeouts().connect());
      lease.connect(
          outgoing.head(),
          exchange.upstream.isRepeatable() && !outgoing.head().hasBody(),
          reconnected,
          this);
    }
  }

  // The request.

  @Override
  public void onStream(UpstreamStream open) {
    stream = open;
    uploading = true;
    abortRequestBody();
    requestBody = outgoing.start(open, requireNonNull(lease), this);
    ByteBuf readSoFar = exchange.body.readSoFar();
    if (readSoFar.isReadable()) {
      sendBody(open, readSoFar);
    }
    if (exchange.body.hasEnded()) {
      onRequestEnd();
    } else {
      if (slot != null) {
        slot.uploading(() -> stream == null || stream.isWritable());
      }
      if (exchange.ticket.permits().isProbe()) {
        loop.schedule(this::releaseProbeIfUploading, loop.now() + PROBE_UPLOAD_NANOS);
      }
      onWritable();
      onRequestReadComplete();
    }
  }

  private void releaseProbeIfUploading() {
    if (uploading && stream != null) {
      exchange.ticket.permits().releaseProbe();
    }
  }

  @Override
  public void onRequestData(ByteBuf data) {
    UpstreamStream open = requireNonNull(stream);
    sendBody(open, data);
    sentAt = loop.now();
    if (!open.isWritable()) {
      exchange.client.setReading(false);
    }
    watchServer();
  }

  private void sendBody(UpstreamStream open, ByteBuf data) {
    if (requestBody == null) {
      open.sendData(data);
    } else {
      requestBody.write(data);
    }
  }

  private void abortRequestBody() {
    if (requestBody != null) {
      requestBody.abort();
      requestBody = null;
    }
  }

  @Override
  public void onRequestEnd() {
    if (uploading && stream != null) {
      uploading = false;
      if (slot != null) {
        slot.uploaded();
      }
      watchServer();
      if (requestBody != null) {
        requestBody.end(exchange.body.trailers());
      }
      stream.sendEnd(exchange.body.trailers());
    }
  }

  @Override
  public void onRequestReadComplete() {
    if (stream != null) {
      stream.flush();
    }
  }

  @Override
  public void onWritable() {
    if (uploading && stream != null) {
      watchServer();
      exchange.client.setReading(stream.isWritable());
    }
  }

  // The response.

  @Override
  public void onHead(ResponseHead response) {
    if (response.isInterim()) {
      // Weir has answered any Expect itself, and HTTP/1.0 knows no interim responses.
      if (response.status().code() != 100
          && exchange.request.version() != HttpProtocol.HTTP_1_0
          && ++interimResponses <= MAX_INTERIM_RESPONSES) {
        exchange.relay(response, this);
      }
      return;
    }
    reachedServer = true;
    long latencyNanos = loop.now() - sentAt;
    reporter.setLatency(latencyNanos);
    to.latency().record(loop, latencyNanos);
    boolean failing = reporter.onStatus(response.status().code(), response.headers());
    PinnedConnection pin = pin();
    if (pin != null) {
      boolean isChallenge = NtlmConnectionLogins.isChallenge(response);
      pin.onResponse(isChallenge);
      if (isChallenge
          && exchange.request.version() == HttpProtocol.HTTP_2
          && !exchange.request.isGrpc()) {
        reporter.freeSlot();
        reporter.onResponded();
        reporter.reportToBreaker();
        exchange.requireHttp1(reporter.status());
        return;
      }
    }
    if ((failing || response.contentLength() > 0) && exchange.upstream.hasRecourse(to)) {
      held = new BufferedUpstreamResponse(response);
      phase = failing ? AttemptPhase.FAILING : AttemptPhase.STARTING;
      watchServer();
    } else {
      relay(response);
    }
  }

  private @Nullable PinnedConnection pin() {
    return lease == null ? null : lease.pin();
  }

  private void relay(ResponseHead response) {
    held = null;
    phase = AttemptPhase.RELAYING;
    relayedAt = loop.now();
    lengthKnown = response.contentLength() > 0;
    reporter.freeSlot();
    if (!primary) {
      exchange.degrade(FallbackKind.UPSTREAM);
    }
    if (exchange.route.mapRedirects) {
      RedirectMapper.map(response, exchange, outgoing, requireNonNull(lease));
    }
    if (response.isEndless()) {
      reporter.onResponded();
    }
    reporter.reportToBreaker();
    // From here on the client sets the pace.
    exchange.ticket.permits().releaseProbe();
    watchServer();
    exchange.relay(response, this);
    if (reporter.status() == 101) {
      uploading = true;
      onWritable();
    }
  }

  @Override
  public void onData(ByteBuf data) {
    if (phase == AttemptPhase.STARTING) {
      relay(requireNonNull(held).head);
    }
    if (held != null) {
      responsePaused = !held.add(data);
    } else {
      pass(data);
      responsePaused = !exchange.takesData();
    }
    if (responsePaused) {
      requireNonNull(stream).setReading(false);
    }
    watchServer();
  }

  private void pass(ByteBuf data) {
    relayedAt = loop.now();
    exchange.relayData(data);
  }

  /** The stream has let go of this attempt by now, so it would not pass an exception on. */
  @Override
  public void onEnd(HttpHeaders trailers) {
    exchange.guard(() -> endResponse(trailers));
  }

  private void endResponse(HttpHeaders trailers) {
    stream = null;
    if (phase == AttemptPhase.STARTING) {
      relay(requireNonNull(held).head);
    }
    if (held != null) {
      held.trailers = trailers;
      release();
      onReadComplete();
      return;
    }
    if (!trailers.isEmpty() && exchange.request.isGrpc()) {
      reporter.onStatus(reporter.status(), trailers);
      reporter.freeSlot();
    }
    reporter.onResponded();
    reporter.reportToBreaker();
    exchange.relayEnd(trailers, RequestOutcome.ALLOWED, reporter.status());
  }

  /** A failing response has by now mostly been read whole, which saves its connection. */
  @Override
  public void onReadComplete() {
    if (phase == AttemptPhase.FAILING) {
      reportFailure();
    } else {
      exchange.client.flush();
    }
  }

  @Override
  public void onClientWritable() {
    if (responsePaused && held == null && stream != null) {
      responsePaused = false;
      relayedAt = loop.now();
      watchServer();
      stream.setReading(true);
    }
  }

  // Failure.

  @Override
  public void onNoStream(ProblemResponse why) {
    fail(why, why == ProblemResponse.UNREACHABLE ? AttemptEnd.CONNECT_FAILED : AttemptEnd.NONE);
  }

  @Override
  public void onError(Throwable cause) {
    exchange.onError(cause);
  }

  /** Real clients give up on a hung server long before its timeout. */
  @Override
  public void onClientLeft() {
    // A body of unknown length may be a stream, which is silent whenever it likes.
    boolean noResponse =
        phase == AttemptPhase.AWAITING
            || phase == AttemptPhase.STARTING
            || (phase == AttemptPhase.RELAYING && lengthKnown && !responsePaused);
    boolean waitsForServer =
        stream == null ? lease != null && lease.isConnecting() : !uploading || !stream.isWritable();
    if (noResponse && waitsForServer) {
      reporter.onClientLeft(loop.now() - Math.max(sentAt, relayedAt));
    }
  }

  /**
   * A connection that ends as it is reused, or turns a request down unseen, says nothing of health.
   */
  @Override
  public void onBroken(StreamFailure how, String cause) {
    exchange.guard(() -> reconnectOrFail(how, cause));
  }

  private void reconnectOrFail(StreamFailure how, String cause) {
    stream = null;
    reachedServer |= how != StreamFailure.UNSEEN;
    boolean harmless =
        how == StreamFailure.UNSEEN
            || (how == StreamFailure.STALE && exchange.upstream.isRepeatable());
    if (harmless && !reconnected && exchange.body.isWhole()) {
      reconnected = true;
      exchange.client.setReading(false);
      start();
    } else {
      requireNonNull(lease).logFailure(cause);
      fail(ProblemResponse.BROKEN, AttemptEnd.BROKEN);
    }
  }

  /** The deadline has passed. */
  @Override
  public void run() {
    exchange.guard(this::onTimeout);
  }

  private void onTimeout() {
    UpstreamServerLease held = requireNonNull(lease);
    if (stream != null) {
      reachedServer = true;
      held.logFailure(timeoutCause());
      fail(ProblemResponse.TIMED_OUT, AttemptEnd.TIMED_OUT);
    } else if (held.isWaiting()) {
      onNoStream(ProblemResponse.BUSY);
    } else {
      held.onConnectTimedOut();
      fail(ProblemResponse.TIMED_OUT, AttemptEnd.CONNECT_FAILED);
    }
  }

  private String timeoutCause() {
    if (phase != AttemptPhase.AWAITING) {
      return "its response stalled for timeouts.idle";
    }
    if (uploading) {
      return "it stopped reading the request for timeouts.idle";
    }
    Upstream.Timeouts timeouts = to.servers().timeouts();
    return GrpcStatus.responseTimeout(exchange.request, timeouts).equals(timeouts.response())
        ? "it did not respond within timeouts.response"
        : "it did not respond within a gRPC call's deadline, of which timeouts.idle is the cap";
  }

  private void fail(ProblemResponse why, AttemptEnd cause) {
    if (phase == AttemptPhase.AWAITING) {
      reporter.setLatency(loop.now() - sentAt);
    }
    reporter.onFailed(why, cause);
    problem = why;
    cancel();
    if (phase == AttemptPhase.RELAYING) {
      reporter.reportToBreaker();
      exchange.respond(why, RequestOutcome.of(why));
    } else if (phase != AttemptPhase.FAILED) {
      reportFailure();
    }
  }

  private void reportFailure() {
    phase = AttemptPhase.FAILED;
    uploading = false;
    exchange.upstream.onFailed(this);
  }

  /** Gives the client this attempt's failure, since nothing better has turned up. */
  void respondWithFailure() {
    BufferedUpstreamResponse heldResponse = held;
    if (heldResponse == null) {
      exchange.respond(requireNonNull(problem), RequestOutcome.of(problem));
      return;
    }
    relay(heldResponse.head);
    heldResponse.sendBody(this::pass);
    if (heldResponse.trailers != null) {
      onEnd(heldResponse.trailers);
    } else {
      exchange.client.flush();
      onClientWritable();
    }
  }

  /** What the client would get of an attempt that has failed. */
  int failureStatus() {
    return held != null ? reporter.status() : requireNonNull(problem).status();
  }

  BuiltInFilterContext.UpstreamResult describe() {
    return new BuiltInFilterContext.UpstreamResult(
        reporter.hasFailed(), pin() != null, outgoing.isRetargeted(), sentAt);
  }

  boolean reachedServer() {
    return reachedServer;
  }

  /** Another server, if the upstream has one and its budget allows a retry. */
  @Nullable UpstreamServerLease nextServer() {
    return lease == null ? null : to.servers().retry(loop, lease);
  }

  @Override
  public long heldBytes() {
    return (stream == null ? 0 : stream.bufferedBytes())
        + (held == null ? 0 : held.heldBytes())
        + (requestBody == null ? 0 : requestBody.heldBytes());
  }

  @Override
  public void cancel() {
    held = null;
    abortRequestBody();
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
    if (phase != AttemptPhase.AWAITING ? !responsePaused : uploading && !stream.isWritable()) {
      allow(timeouts.idle());
    } else if (phase == AttemptPhase.AWAITING && !uploading) {
      allow(GrpcStatus.responseTimeout(exchange.request, timeouts));
    } else {
      deadline.suspend();
    }
  }

  private void allow(Duration time) {
    deadline.set(loop.now() + time.toNanos());
  }
}
