package dev.weir.gateway.upstream;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.http.StreamFailure;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.http1.Http1UpstreamConnection;
import dev.weir.gateway.http2.Http2UpstreamConnection;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One GET of Weir's own, on a new connection, which also shows whether the server takes them. */
final class HealthProbeRequest
    implements ConnectAttempt.ConnectListener,
        UpstreamStream.ResponseListener,
        Http1UpstreamConnection.IdlePool,
        Http2UpstreamConnection.ConnectionOwner {
  /**
   * What to ask for.
   *
   * @param host null for the server's own
   * @param timeoutName what a message calls the timeout
   */
  record ProbeSpec(
      String path, @Nullable String host, String userAgent, Duration timeout, String timeoutName) {}

  /** Makes sense of the response. */
  interface ProbeResponseReader {
    /** Sees a part of the body, and says whether it wants more. */
    boolean read(ByteBuf data);

    /** Why the response is no good, or null. */
    @Nullable String fault(int status);
  }

  private static final AsciiString USER_AGENT = AsciiString.cached("User-Agent");
  private static final RemotePeer WEIR =
      RemotePeer.of(new InetSocketAddress(NetUtil.LOCALHOST4, 0), false);

  private final WorkerEventLoop loop;
  private final ConnectAttempt.ConnectTarget target;
  private final ProbeSpec spec;
  private final ProbeResponseReader reader;
  private final boolean http2;
  private final Consumer<@Nullable String> done;
  private final ConnectAttempt connectAttempt;
  private final Deadline deadline;
  private String unreachable = "";
  private @Nullable Channel channel;
  private int status;
  private boolean inconclusive;
  private boolean over;

  /** {@code done} receives why it failed, or null if it passed. */
  HealthProbeRequest(
      WorkerEventLoopGroup loops,
      ConnectAttempt.ConnectTarget target,
      ProbeSpec spec,
      ProbeResponseReader reader,
      boolean http2,
      Consumer<@Nullable String> done) {
    this.loop = loops.get(0);
    this.target = target;
    this.spec = spec;
    this.reader = reader;
    this.http2 = http2;
    this.done = done;
    ConnectAttempt.ConnectTarget quiet =
        new ConnectAttempt.ConnectTarget(
            target.url(),
            target.addresses(),
            target.tls(),
            target.tlsFallback(),
            cause -> unreachable = cause);
    this.connectAttempt = new ConnectAttempt(loops, loop, quiet, http2, this);
    this.deadline = loop.deadline(() -> end("it did not respond within " + spec.timeoutName()));
  }

  void start() {
    deadline.set(loop.now() + spec.timeout().toNanos());
    connectAttempt.start();
  }

  void cancel() {
    over = true;
    deadline.cancel();
    connectAttempt.cancel();
    if (channel != null) {
      Channel open = channel;
      loop.execute(open::close);
    }
  }

  private void end(@Nullable String fault) {
    if (!over) {
      cancel();
      done.accept(fault);
    }
  }

  @Override
  public void onConnected(Channel channel) {
    this.channel = channel;
    if (http2) {
      Http2UpstreamConnection.install(channel.pipeline(), loop, target.url().secure(), this);
    } else {
      Http1UpstreamConnection connection = new Http1UpstreamConnection(loop, this);
      channel.pipeline().addLast(connection);
      send(connection);
    }
  }

  @Override
  public void onFailed(ProblemResponse why) {
    inconclusive = why != ProblemResponse.UNREACHABLE;
    end(unreachable);
  }

  @Override
  public void onError(Throwable cause) {
    loop.failures().report("A check of a server", cause);
    inconclusive = true;
    end("Weir itself failed");
  }

  /** Whether it failed for a reason of Weir's own, which says nothing of the server. */
  boolean isInconclusive() {
    return inconclusive;
  }

  private void send(UpstreamStream stream) {
    String host = spec.host() != null ? spec.host() : target.url().authority();
    RequestHead request =
        new RequestHead(
            HttpMethod.GET,
            spec.path(),
            host,
            HttpProtocol.HTTP_1_1,
            new HeaderList(),
            HttpStream.UNKNOWN_LENGTH,
            false,
            WEIR);
    HeaderWriter head = stream.startRequest(request, spec.path(), host, this);
    head.add(USER_AGENT, spec.userAgent());
    head.end();
    stream.sendEnd(EmptyHttpHeaders.INSTANCE);
  }

  @Override
  public void onHead(ResponseHead response) {
    status = response.status().code();
  }

  @Override
  public void onData(ByteBuf data) {
    boolean wantsMore = over || reader.read(data);
    data.release();
    if (!wantsMore) {
      onEnd(EmptyHttpHeaders.INSTANCE);
    }
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    end(reader.fault(status));
  }

  @Override
  public void onBroken(StreamFailure how, String cause) {
    end(unreachable.isEmpty() ? cause : unreachable);
  }

  @Override
  public void onReady(Http2UpstreamConnection connection) {
    if (connection.hasRoom()) {
      send(connection.openStream());
    }
  }

  @Override
  public void onClosed(Http2UpstreamConnection connection) {
    onBroken(StreamFailure.BROKEN, "its HTTP/2 connection ended");
  }

  @Override
  public void onClosed(Http1UpstreamConnection connection) {}

  @Override
  public void onRoom(Http2UpstreamConnection connection) {}

  @Override
  public void onIdle(Http1UpstreamConnection connection) {}

  @Override
  public void onReadComplete() {}

  @Override
  public void onWritable() {}
}
