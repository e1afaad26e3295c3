package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.AttemptResult.AttemptEnd;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.http.StreamFailure;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.upstream.UpstreamServerLease;
import dev.weir.plugin.Response;
import dev.weir.plugin.Subrequest;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One subrequest, on its request's loop. Unless it is cancelled, it runs to its end even if that
 * request does not, since a filter may share its result among requests.
 */
final class SubrequestCall
    implements UpstreamServerLease.ConnectionCallback, UpstreamStream.ResponseListener {
  private static final int MAX_BODY_BYTES = 1 << 20;

  private final WorkerEventLoop loop;
  private final Ticket ticket;
  private final UpstreamTarget to;
  private final RequestHead head;
  private final byte[] requestBody;
  private final Deadline deadline;
  private final long giveUpAt;
  private final CompletableFuture<Response> result = new CompletableFuture<>();
  private final ByteArrayOutputStream body = new ByteArrayOutputStream(0);
  private @Nullable UpstreamServerLease lease;
  private @Nullable UpstreamStream stream;
  private @Nullable ResponseHead response;
  private boolean reconnected;

  private SubrequestCall(
      Exchange exchange, UpstreamTarget to, Subrequest request, Duration maxWait) {
    this.giveUpAt = exchange.loop.now() + maxWait.toNanos();
    this.loop = exchange.loop;
    this.ticket = exchange.ticket;
    this.to = to;
    this.requestBody = request.body();
    FilterHeaders headers = new FilterHeaders(new HeaderList());
    request.headers().forEach(headers::add);
    if (!headers.list().contains(HeaderNames.REQUEST_ID)) {
      headers.add(HeaderNames.REQUEST_ID, exchange.id());
    }
    HttpMethod method = HttpMethod.valueOf(request.method());
    boolean hasBody = requestBody.length > 0 || method.equals(HttpMethod.POST);
    this.head =
        new RequestHead(
            method,
            request.target(),
            headers.get("Host"),
            // So that no header can make it an upgrade, or a gRPC call.
            HttpProtocol.HTTP_1_0,
            headers.list(),
            hasBody ? requestBody.length : HttpStream.UNKNOWN_LENGTH,
            hasBody,
            exchange.request.from());
    this.deadline = loop.deadline(() -> UnexpectedErrorLog.run(this::onTimeout, this::onError));
  }

  /** Any thread may call this, but only the request's loop may cancel the result. */
  static CompletableFuture<Response> start(
      Exchange exchange, UpstreamTarget to, Subrequest request, Duration maxWait) {
    SubrequestCall call = new SubrequestCall(exchange, to, request, maxWait);
    call.loop.execute(() -> UnexpectedErrorLog.run(call::begin, call::onError));
    return call.result;
  }

  private void begin() {
    result.whenComplete((response, cancelled) -> release());
    if (result.isDone()) {
      return;
    }
    loop.nanos();
    connect(to.servers().lease(loop, null));
  }

  private void connect(@Nullable UpstreamServerLease next) {
    lease = next;
    if (next == null) {
      finish(ProblemResponse.NO_SERVER.forFilter());
    } else {
      allow(to.servers().timeouts().connect());
      next.connect(head, head.isSafe(), reconnected, this);
    }
  }

  @Override
  public void onStream(UpstreamStream open) {
    stream = open;
    allow(to.servers().timeouts().response());
    String host = head.host() != null ? head.host() : requireNonNull(lease).authority();
    HeaderWriter out = open.startRequest(head, head.target(), host, this);
    ForwardedHeaders.copyEndToEnd(head.headers(), out);
    out.end();
    if (requestBody.length > 0) {
      open.sendData(Unpooled.wrappedBuffer(requestBody));
    }
    open.sendEnd(EmptyHttpHeaders.INSTANCE);
  }

  @Override
  public void onNoStream(ProblemResponse why) {
    fail(why, why == ProblemResponse.UNREACHABLE ? AttemptEnd.CONNECT_FAILED : AttemptEnd.NONE);
  }

  @Override
  public void onHead(ResponseHead received) {
    if (!received.isInterim()) {
      response = received;
    }
  }

  @Override
  public void onData(ByteBuf data) {
    body.writeBytes(ByteBufUtil.getBytes(data));
    data.release();
    if (body.size() > MAX_BODY_BYTES) {
      requireNonNull(lease).logFailure("its response to a subrequest was over 1 MB");
      finish(ProblemResponse.BROKEN.forFilter());
    }
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    stream = null;
    ResponseHead whole = requireNonNull(response);
    int status = whole.status().code();
    if (status >= 500) {
      requireNonNull(lease).logFailure("it responded to a subrequest with " + status);
    }
    requireNonNull(lease).recordOutcome(AttemptResult.response(status, 0), ticket);
    finish(
        status < 200 || status > 599
            ? ProblemResponse.BROKEN.forFilter()
            : new Response(status, new FilterHeaders(whole.headers()), body.toByteArray()));
  }

  @Override
  public void onBroken(StreamFailure how, String cause) {
    stream = null;
    if (!reconnected
        && (how == StreamFailure.UNSEEN || (how == StreamFailure.STALE && head.isSafe()))) {
      reconnected = true;
      connect(lease);
    } else {
      requireNonNull(lease).logFailure(cause);
      fail(ProblemResponse.BROKEN, AttemptEnd.BROKEN);
    }
  }

  private void allow(Duration time) {
    deadline.set(Math.min(giveUpAt, loop.now() + time.toNanos()));
  }

  private void onTimeout() {
    if (stream == null) {
      requireNonNull(lease).onConnectTimedOut();
    } else {
      requireNonNull(lease).logFailure("it did not respond to a subrequest in time");
    }
    fail(
        ProblemResponse.TIMED_OUT,
        stream == null ? AttemptEnd.CONNECT_FAILED : AttemptEnd.TIMED_OUT);
  }

  /** A request that no server has seen may try another. */
  private void fail(ProblemResponse why, AttemptEnd cause) {
    UpstreamServerLease failed = requireNonNull(lease);
    failed.recordOutcome(AttemptResult.of(cause, 0), ticket);
    UpstreamServerLease next =
        cause == AttemptEnd.CONNECT_FAILED ? to.servers().retry(loop, failed) : null;
    if (next == null) {
      finish(why.forFilter());
    } else {
      failed.release();
      connect(next);
    }
  }

  @Override
  public void onError(Throwable cause) {
    loop.failures().report("A subrequest", cause);
    finish(ProblemResponse.BROKEN.forFilter());
  }

  private void finish(Response outcome) {
    release();
    result.complete(outcome);
  }

  private void release() {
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

  @Override
  public void onReadComplete() {}

  @Override
  public void onWritable() {}
}
