package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.Admission;
import dev.weir.engine.RoutePlan;
import dev.weir.engine.Ticket;
import dev.weir.gateway.answer.ReplyPlan;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.telemetry.Served;
import dev.weir.gateway.telemetry.Trace;
import dev.weir.gateway.upstream.Lease;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * One request, from its head to the end of its answer, on one loop. It asks the ticket what to do,
 * makes attempts at the upstream, turns to the fallbacks if those fail, and ends in {@link #settle}
 * exactly once.
 */
final class Exchange implements CallerStream.Listener, Runnable {
  /** What nginx logs for a caller that left before any answer. */
  private static final int HUNG_UP = 499;

  final RequestHead request;
  final CallerStream caller;
  final Loop loop;
  final Ticket ticket;
  final Site site;
  final RouteSite route;
  final RequestBody body;
  final @Nullable Trace trace;
  private final Role role;
  private final long startedAt;
  private @Nullable CharSequence id;

  /** Where the answer is coming from, and where the request's body goes. */
  private @Nullable Counterpart counterpart;

  /** How the route's own upstream failed, which is the answer if no fallback gives another. */
  private @Nullable Attempt failure;

  /** The slot at the upstream that is being tried, which its retries share. */
  private @Nullable Slot slot;

  private int nextFallback;
  private @Nullable FallbackKind answeredBy;
  private boolean reachedUpstream;

  /** The status that the caller has been sent, or 0. */
  private int status;

  private boolean settled;

  Exchange(Site site, RequestHead request, CallerStream caller, Role role) {
    this.role = role;
    this.site = site;
    this.request = request;
    this.caller = caller;
    this.loop = caller.loop();
    this.startedAt = loop.now();
    this.ticket = role.open(site, request, loop, this);
    this.route = site.route(ticket);
    this.trace = role.trace(site, request, startedAt);
    this.body =
        request.hasBody()
            ? new RequestBody(
                site.bodyRoom, route.maxBufferBytes, isRepeatable() || request.isGrpc())
            : RequestBody.NONE;
  }

  void start() {
    caller.listen(this);
    if (!role.sendsBody()) {
      advance(startedAt);
      return;
    }
    if (Prefetch.suits(request, route)) {
      ticket.pauseForBody();
    }
    if (isTooLarge(request.contentLength())) {
      answer(Problem.BODY_TOO_LARGE, Ending.INVALID);
    } else if (route.keyReading != null && !ticket.preflight()) {
      route.keyReading.start(this);
    } else {
      advance(startedAt);
    }
  }

  /** The ticket's pause is over, or the body that it needs has been read. */
  @Override
  public void run() {
    if (!settled) {
      advance(loop.nanos());
    }
  }

  private void advance(long now) {
    switch (ticket.advance(now)) {
      case PENDING -> {
        if (ticket.awaitsBody()) {
          new Prefetch(this).start();
        }
      }
      case FORWARD -> forward();
      case FALL_BACK -> fallBack();
      case REFUSE -> refuse();
    }
  }

  private void forward() {
    if (role.servesItself(route)) {
      answer(Answer.EMPTY, Ending.ALLOWED);
    } else if (ticket.route() == null) {
      answer(Problem.NO_ROUTE, Ending.UNROUTED);
    } else if (ticket.preflight() && route.answers.answersPreflights()) {
      answerPreflight();
    } else if (route.to.length > 0) {
      attempt(route.to[ticket.splitIndex()], ticket.admission());
    } else if (route.respond != null) {
      ticket.attemptEnded(ticket.outcomeOf(route.respond.status()), 0, loop.now());
      reply(route.respond, Ending.ALLOWED);
    } else {
      answer(Problem.NO_SERVER, Ending.FAILED);
    }
  }

  private void refuse() {
    switch (ticket.reason()) {
      case BAD_TARGET -> answer(Problem.BAD_TARGET, Ending.INVALID);
      case BREAKER_OPEN -> answer(Problem.BREAKER_OPEN, Ending.OPEN);
      case STORE_AWAY -> answer(Problem.STORE_AWAY, Ending.STORE_AWAY);
      case TOKENS_BUSY -> answer(Problem.TOKENS_BUSY, Ending.TOKENS_BUSY);
      case SHED -> answer(Problem.SHED, Ending.SHED);
      case ROUTE_OFF -> answer(Problem.ROUTE_OFF, Ending.OFF);
      case MAINTENANCE -> reply(requireNonNull(route.maintenance), Ending.MAINTENANCE);
      case OVER_LIMIT, MISSING_KEY -> reply(site.refusal(ticket, route), Ending.REFUSED);
    }
  }

  // The attempt loop.

  /** Calls an upstream, which has admitted the request if it has a {@code concurrency}. */
  void attempt(Destination to, @Nullable Admission admitted) {
    slot = admitted == null ? null : new Slot(admitted, loop);
    tryServer(to, to.servers().lease(loop));
  }

  private void tryServer(Destination to, @Nullable Lease lease) {
    Attempt attempt = new Attempt(this, to, lease, slot, nextFallback == 0);
    counterpart = attempt;
    attempt.start();
  }

  /** Names what must be cancelled if the request ends before the next attempt. */
  void await(Counterpart pause) {
    counterpart = pause;
  }

  /** Whether the request does no harm if it arrives twice. */
  boolean isRepeatable() {
    return request.isSafe() || route.idempotent;
  }

  /** Whether the request may still be sent, queued or sent again. */
  boolean maySend() {
    return body.isWhole() && (!reachedUpstream || isRepeatable());
  }

  /** Whether anything else could answer if an attempt that has reached this upstream fails. */
  boolean hasRecourse(Destination to) {
    return role.triesAgain()
        && (route.fallbacks.length > 0 || (to.servers().maxRetries() > 0 && isRepeatable()));
  }

  /** An attempt has failed, and the caller has been sent nothing of it. */
  void onFailed(Attempt failed) {
    counterpart = null;
    caller.setReading(false);
    reachedUpstream |= failed.reachedServer();
    Lease next = role.triesAgain() && maySend() ? failed.nextServer() : null;
    if (next != null) {
      failed.cancel();
      if (slot != null) {
        slot.retried();
      }
      tryServer(failed.to, next);
      return;
    }
    if (slot != null) {
      slot.end();
    }
    if (failed.primary) {
      failure = failed;
      failed.reportToBreaker();
    } else {
      failed.cancel();
    }
    fallBack();
  }

  /** Tries the next fallback. When none is left, the caller gets what it would have got anyway. */
  void fallBack() {
    if (settled) {
      return;
    }
    if (nextFallback < route.fallbacks.length && role.triesAgain() && !ticket.preflight()) {
      route.fallbacks[nextFallback++].offer(this);
    } else if (failure == null) {
      ticket.noFallbackAnswered(loop.now());
      refuse();
    } else if (!sparesPreflight(Ending.FAILED)) {
      Attempt failed = requireNonNull(failure);
      failure = null;
      counterpart = failed;
      failed.answerWithFailure();
    }
  }

  // Answers.

  /** Marks the answer that is about to start as a fallback's. */
  void degrade(FallbackKind kind) {
    answeredBy = kind;
    route.meter.fellBack(kind);
    dropFailure();
  }

  @Nullable FallbackKind answeredBy() {
    return answeredBy;
  }

  /** Starts an answer that is not Weir's own, or passes on an interim one. */
  void relay(ResponseHead response, Counterpart from) {
    counterpart = from;
    if (!response.isInterim()) {
      status = response.status().code();
      body.release();
    }
    route.answers.relay(this, response);
  }

  /** Ends a relayed answer. For gRPC, {@code verdict} is the status that its code stands for. */
  void relayEnd(HttpHeaders trailers, int verdict) {
    settle(Ending.ALLOWED, verdict);
    caller.sendEnd(trailers);
  }

  void reply(ReplyPlan reply, Ending ending) {
    if (!sparesPreflight(ending)) {
      status = reply.status();
      settle(ending, status);
      route.answers.send(this, reply, ending);
    }
  }

  /** Ends with one of Weir's own answers or, if another has begun, by breaking off. */
  void answer(Problem problem, Ending ending) {
    if (status != 0) {
      settle(ending, status);
      route.answers.breakOff(this, problem);
    } else if (!sparesPreflight(ending)) {
      answer(problem.answer(), ending);
    }
  }

  void answer(Answer answer, Ending ending) {
    status = answer.status().code();
    settle(ending, status);
    route.answers.send(this, answer, ending);
  }

  /** A browser whose preflight fails never sends the request, so never reads why it would fail. */
  private boolean sparesPreflight(Ending ending) {
    RoutePlan plan = ticket.route();
    boolean spared = ticket.preflight() && ending.isOutage() && plan != null && plan.setsCors();
    if (spared) {
      answerPreflight();
    }
    return spared;
  }

  private void answerPreflight() {
    answer(Answer.NO_CONTENT, Ending.ALLOWED);
  }

  /**
   * Runs before the answer ends, so that the caller's next request sees what this one gave back.
   */
  private void settle(Ending ending, int verdict) {
    settled = true;
    dropFailure();
    if (counterpart != null) {
      counterpart.cancel();
      counterpart = null;
    }
    if (slot != null) {
      slot.abandon();
    }
    body.release();
    long now = loop.now();
    ticket.finish(verdict, now);
    role.settled(this, ending, status, now);
  }

  /** Tells the metrics and the logs of the request. */
  void record(Ending ending, long now) {
    Ending counted = answeredBy != null && ending == Ending.ALLOWED ? Ending.DEGRADED : ending;
    int shown = status == 0 ? HUNG_UP : status;
    route.meter.record(loop, shown, counted, now - startedAt);
    if (trace != null || site.telemetry.logs()) {
      site.telemetry.served(
          new Served(request, ticket, loop, startedAt, shown, counted, answeredBy, id(), trace));
    }
  }

  private void dropFailure() {
    if (failure != null) {
      failure.cancel();
      failure = null;
    }
  }

  boolean isSettled() {
    return settled;
  }

  CharSequence id() {
    if (id == null) {
      id = Forwarding.requestId(request);
    }
    return id;
  }

  // What the caller does.

  /** Hands the rest of the request's body to something other than an attempt. */
  void readInto(Counterpart reader) {
    counterpart = reader;
    caller.setReading(true);
  }

  @Override
  public void onData(ByteBuf data) {
    if (status != 101 && isTooLarge(body.add(data))) {
      data.release();
      answer(Problem.BODY_TOO_LARGE, Ending.INVALID);
    } else {
      requireNonNull(counterpart).onRequestData(data);
    }
  }

  private boolean isTooLarge(long bytes) {
    return bytes > route.maxBodyBytes && role.sendsBody();
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    body.end(Forwarding.requestTrailers(trailers));
    // The last data may have ended an attempt, and the next one then sends the end itself.
    if (counterpart != null) {
      counterpart.onRequestEnd();
    }
  }

  @Override
  public void onLull() {
    if (counterpart != null) {
      counterpart.onRequestLull();
    }
  }

  @Override
  public void onWritable() {
    if (counterpart != null) {
      counterpart.onCallerWritable();
    }
  }

  /** Either side may end a WebSocket. */
  @Override
  public void onHangUp() {
    if (!reachedUpstream && counterpart != null && counterpart.isWaiting()) {
      ticket.noFallbackAnswered(loop.now());
    }
    settle(status == 101 ? Ending.ALLOWED : Ending.CANCELLED, status == 101 ? status : 0);
  }

  @Override
  public void onFault(Problem problem) {
    answer(problem, Ending.INVALID);
  }
}
