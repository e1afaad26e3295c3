package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.Outcome;
import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Deadline;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Breakage;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.Protocol;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.stream.ServerStream;
import dev.weir.gateway.upstream.Lease;
import dev.weir.policy.Upstream;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One try at one server. It moves both bodies, reading each side only as fast as the other takes,
 * and times the server only while the server is the one that is waited for.
 */
final class Attempt implements ServerStream.Listener, Lease.Borrower {
  private static final int MAX_INTERIM_ANSWERS = 16;

  private final Exchange exchange;
  private final RouteSite.Destination to;
  private @Nullable Lease lease;
  private final Loop loop;
  private final Deadline deadline;
  private @Nullable ServerStream stream;

  /** Latency counts from here: the end of the request, so that a slow upload is no slow call. */
  private long sentAt;

  private long latencyNanos;
  private int interimAnswers;
  private boolean requestSent;
  private boolean answered;
  private boolean responsePaused;
  private boolean judged;

  Attempt(Exchange exchange, RouteSite.Destination to) {
    this.exchange = exchange;
    this.to = to;
    this.lease = to.servers().lease(exchange.loop);
    this.loop = exchange.loop;
    this.deadline = loop.deadline(() -> fail(Problem.TIMED_OUT));
    this.sentAt = loop.now();
  }

  /** Sends the request, on a new connection if {@code fresh}. */
  void start(boolean fresh) {
    if (lease == null) {
      onBusy();
      return;
    }
    allow(to.servers().timeouts().connect());
    lease.connect(exchange.request, exchange.isRepeatable(), fresh, this);
  }

  @Override
  public void onUnreachable() {
    fail(Problem.UNREACHABLE);
  }

  @Override
  public void onBusy() {
    exchange.onAttemptFailed(Problem.NO_SERVER);
  }

  @Override
  public void onStream(ServerStream open) {
    stream = open;
    RequestHead request = exchange.request;
    Ticket ticket = exchange.ticket;
    String host = request.host() != null ? request.host() : requireNonNull(lease).authority();
    HeadWriter head = open.startRequest(request, ticket.target().forwarded(), host, this);
    Forwarding.writeRequest(request, ticket.peerTrusted(), exchange.id(), head);
    head.end();
    if (request.hasBody()) {
      watchServer();
      exchange.caller.setReading(true);
    } else {
      sendEnd(EmptyHttpHeaders.INSTANCE);
    }
  }

  void sendData(ByteBuf data) {
    ServerStream open = requireNonNull(stream);
    open.sendData(data);
    sentAt = loop.now();
    if (!open.isWritable()) {
      exchange.caller.setReading(false);
    }
    watchServer();
  }

  void sendEnd(HttpHeaders trailers) {
    requestSent = true;
    watchServer();
    requireNonNull(stream).sendEnd(trailers);
  }

  void flush() {
    if (stream != null) {
      stream.flush();
    }
  }

  void resumeResponse() {
    if (responsePaused && stream != null) {
      responsePaused = false;
      watchServer();
      stream.setReading(true);
    }
  }

  /** Lets go of the server, if it still holds one. */
  void cancel() {
    deadline.cancel();
    if (stream != null) {
      stream.abort();
      stream = null;
    }
    if (lease != null) {
      lease.release();
      lease = null;
    }
  }

  private void watchServer() {
    Upstream.Timeouts timeouts = to.servers().timeouts();
    if (answered ? !responsePaused : !requestSent && !requireNonNull(stream).isWritable()) {
      allow(timeouts.idle());
    } else if (requestSent && !answered) {
      allow(timeouts.response());
    } else {
      deadline.suspend();
    }
  }

  private void allow(Duration time) {
    deadline.set(loop.now() + time.toNanos());
  }

  @Override
  public void onHead(ResponseHead response) {
    int status = response.status().code();
    if (response.isInterim()) {
      // Weir has answered any Expect itself, and HTTP/1.0 knows no interim answers.
      if (status != 100
          && exchange.request.version() != Protocol.HTTP_1_0
          && ++interimAnswers <= MAX_INTERIM_ANSWERS) {
        exchange.relay(response);
      }
      return;
    }
    latencyNanos = loop.now() - sentAt;
    answered = true;
    to.latency().record(loop, latencyNanos);
    if (exchange.ticket.outcomeOf(status) == Outcome.FAILURE) {
      judge(Outcome.FAILURE);
    }
    watchServer();
    exchange.relay(response);
  }

  @Override
  public void onData(ByteBuf data) {
    exchange.caller.sendData(data);
    if (!exchange.caller.isWritable()) {
      responsePaused = true;
      requireNonNull(stream).setReading(false);
    }
    watchServer();
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    stream = null;
    judge(Outcome.SUCCESS);
    exchange.relayEnd(trailers);
  }

  @Override
  public void onLull() {
    exchange.caller.flush();
  }

  @Override
  public void onWritable() {
    if (!requestSent) {
      watchServer();
      exchange.caller.setReading(true);
    }
  }

  @Override
  public void onBroken(Breakage how) {
    stream = null;
    if (how != Breakage.BROKEN && exchange.isRepeatable()) {
      cancel();
      exchange.onStale(to);
    } else {
      fail(Problem.BROKEN);
    }
  }

  private void fail(Problem problem) {
    if (!answered) {
      latencyNanos = loop.now() - sentAt;
    }
    judge(Outcome.FAILURE);
    exchange.onAttemptFailed(problem);
  }

  private void judge(Outcome outcome) {
    if (!judged) {
      judged = true;
      requireNonNull(lease).judge(outcome);
      exchange.ticket.attemptEnded(outcome, latencyNanos, loop.now());
    }
  }
}
