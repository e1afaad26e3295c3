package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.Ticket;
import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One request, from its head to the end of its answer, on one loop. It asks the ticket what to do,
 * makes attempts at the upstream, and ends in {@link #settle} exactly once.
 */
final class Exchange implements CallerStream.Listener, Runnable {
  /** What nginx logs for a caller that left before any answer. */
  private static final int HUNG_UP = 499;

  final RequestHead request;
  final CallerStream caller;
  final Loop loop;
  final Ticket ticket;
  private final Site site;
  private final @Nullable RouteSite route;
  private final long startedAt;
  private @Nullable Attempt attempt;
  private @Nullable CharSequence id;
  private long bodyBytes;

  /** The status that the caller has been sent, or 0. */
  private int status;

  private boolean settled;

  Exchange(Site site, RequestHead request, CallerStream caller) {
    this.site = site;
    this.request = request;
    this.caller = caller;
    this.loop = caller.loop();
    this.startedAt = loop.now();
    this.ticket = site.plan.open(request, loop, this);
    this.route = site.route(ticket);
  }

  void start() {
    caller.listen(this);
    if (route != null && request.contentLength() > route.route().maxBodyBytes()) {
      answer(Problem.BODY_TOO_LARGE, Ending.INVALID);
    } else {
      advance(startedAt);
    }
  }

  /** The ticket's pause is over. */
  @Override
  public void run() {
    if (!settled) {
      advance(loop.nanos());
    }
  }

  private void advance(long now) {
    switch (ticket.advance(now)) {
      case PENDING -> {}
      case FORWARD -> forward(requireNonNull(route));
      case REFUSE -> refuse();
    }
  }

  private void forward(RouteSite route) {
    if (route.to() != null) {
      attempt(route.to(), false);
    } else if (route.respond() != null) {
      ticket.attemptEnded(ticket.outcomeOf(route.respond().status()), 0, loop.now());
      reply(route.respond(), Ending.ALLOWED);
    } else {
      answer(Problem.NO_SERVER, Ending.FAILED);
    }
  }

  private void attempt(RouteSite.Destination to, boolean fresh) {
    attempt = new Attempt(this, to);
    attempt.start(fresh);
  }

  private void refuse() {
    switch (ticket.reason()) {
      case BAD_TARGET -> answer(Problem.BAD_TARGET, Ending.INVALID);
      case NO_ROUTE -> answer(Problem.NO_ROUTE, Ending.UNROUTED);
      case BREAKER_OPEN -> answer(Problem.BREAKER_OPEN, Ending.OPEN);
      case OVER_LIMIT, MISSING_KEY ->
          reply(site.refusal(ticket, requireNonNull(route)), Ending.REFUSED);
    }
  }

  /** Whether the request can be sent again after it may have reached a server. */
  boolean isRepeatable() {
    return request.isSafe() && !request.hasBody();
  }

  CharSequence id() {
    if (id == null) {
      id = Forwarding.requestId(request);
    }
    return id;
  }

  /**
   * The server closed an idle connection just as it was reused, which says nothing of its health.
   */
  void onStale(RouteSite.Destination to) {
    attempt(to, true);
  }

  void onAttemptFailed(Problem problem) {
    answer(problem, Ending.FAILED);
  }

  /** Passes on the head of the upstream's answer, or of an interim one. */
  void relay(ResponseHead response) {
    HeadWriter head = caller.startResponse(response.status(), response.contentLength());
    Fields fields = response.headers();
    for (int i = 0; i < fields.size(); i++) {
      AsciiString name = fields.name(i);
      if (!Forwarding.isPerHop(name) && !site.rateLimitHeaders.replaces(ticket, name)) {
        head.add(name, fields.value(i));
      }
    }
    if (!response.isInterim()) {
      status = response.status().code();
      if (!response.headers().contains(Names.DATE)) {
        head.add(Names.DATE, loop.date());
      }
      site.rateLimitHeaders.write(ticket, loop, head);
    }
    head.end();
  }

  void relayEnd(HttpHeaders trailers) {
    settle(Ending.ALLOWED);
    caller.sendEnd(trailers);
  }

  private void reply(ReplyPlan reply, Ending ending) {
    Answer answer = reply.answer(ticket, site.limitNames, loop);
    HeadWriter head = answer.start(caller);
    reply.writeFields(ticket, site.limitNames, loop, head);
    finish(answer, reply.without(head), ending);
  }

  /** Ends with one of Weir's own answers or, if another has begun, by breaking off. */
  private void answer(Problem problem, Ending ending) {
    if (status != 0) {
      settle(ending);
      caller.abort();
    } else {
      Answer answer = problem.answer();
      finish(answer, answer.start(caller), ending);
    }
  }

  private void finish(Answer answer, HeadWriter head, Ending ending) {
    status = answer.status().code();
    if (ending != Ending.OPEN) {
      site.rateLimitHeaders.write(ticket, loop, head);
    }
    long retryAfter = ticket.retryAfterSeconds();
    if (retryAfter >= 0) {
      head.add(Names.RETRY_AFTER, retryAfter);
      site.meters.retryAfter().record(loop, TimeUnit.SECONDS.toNanos(retryAfter));
    }
    settle(ending);
    answer.finish(head, caller);
  }

  /**
   * Runs before the answer ends, so that the caller's next request sees what this one gave back.
   */
  private void settle(Ending ending) {
    settled = true;
    if (attempt != null) {
      attempt.cancel();
      attempt = null;
    }
    long now = loop.now();
    ticket.finish(ending == Ending.CANCELLED ? 0 : status, now);
    RouteMeter meter = route == null ? site.meters.unrouted() : route.meter();
    meter.record(loop, status == 0 ? HUNG_UP : status, ending, now - startedAt);
  }

  @Override
  public void onData(ByteBuf data) {
    bodyBytes += data.readableBytes();
    if (bodyBytes > requireNonNull(route).route().maxBodyBytes()) {
      data.release();
      answer(Problem.BODY_TOO_LARGE, Ending.INVALID);
    } else {
      requireNonNull(attempt).sendData(data);
    }
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    requireNonNull(attempt).sendEnd(Forwarding.requestTrailers(trailers));
  }

  @Override
  public void onLull() {
    if (attempt != null) {
      attempt.flush();
    }
  }

  @Override
  public void onWritable() {
    if (attempt != null) {
      attempt.resumeResponse();
    }
  }

  @Override
  public void onHangUp() {
    settle(Ending.CANCELLED);
  }

  @Override
  public void onFault(Problem problem) {
    answer(problem, Ending.INVALID);
  }
}
