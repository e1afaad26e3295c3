package dev.weir.gateway.upstream;

import dev.weir.gateway.http1.Http1Client;
import dev.weir.gateway.http2.Http2Client;
import dev.weir.gateway.loop.Deadline;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.stream.Breakage;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Protocol;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.stream.ServerStream;
import dev.weir.gateway.stream.Stream;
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
final class Probe
    implements Dial.Listener, ServerStream.Listener, Http1Client.Home, Http2Client.Home {
  /**
   * What to ask for.
   *
   * @param host null for the server's own
   * @param timeoutName what a message calls the timeout
   */
  record Question(
      String path, @Nullable String host, String userAgent, Duration timeout, String timeoutName) {}

  /** Makes sense of the answer. */
  interface Reader {
    /** Sees a part of the body, and says whether it wants more. */
    boolean read(ByteBuf data);

    /** Why the answer is no good, or null. */
    @Nullable String fault(int status);
  }

  private static final AsciiString USER_AGENT = AsciiString.cached("User-Agent");
  private static final Peer WEIR = Peer.of(new InetSocketAddress(NetUtil.LOCALHOST4, 0), false);

  private final Loop loop;
  private final Dial.Target target;
  private final Question question;
  private final Reader reader;
  private final boolean http2;
  private final Consumer<@Nullable String> done;
  private final Dial dial;
  private final Deadline deadline;
  private String unreachable = "";
  private @Nullable Channel channel;
  private int status;
  private boolean over;

  /** {@code done} hears why it failed, or null if it passed. */
  Probe(
      Loops loops,
      Dial.Target target,
      Question question,
      Reader reader,
      boolean http2,
      Consumer<@Nullable String> done) {
    this.loop = loops.get(0);
    this.target = target;
    this.question = question;
    this.reader = reader;
    this.http2 = http2;
    this.done = done;
    Dial.Target quiet =
        new Dial.Target(
            target.url(), target.addresses(), target.tls(), cause -> unreachable = cause);
    this.dial = new Dial(loops, loop, quiet, http2, this);
    this.deadline = loop.deadline(() -> end("it did not answer within " + question.timeoutName()));
  }

  void start() {
    deadline.set(loop.now() + question.timeout().toNanos());
    dial.start();
  }

  void cancel() {
    over = true;
    deadline.cancel();
    dial.cancel();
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
      Http2Client.install(channel.pipeline(), loop, target.url().secure(), this);
    } else {
      Http1Client connection = new Http1Client(loop, this);
      channel.pipeline().addLast(connection);
      send(connection);
    }
  }

  @Override
  public void onFailed() {
    end(unreachable);
  }

  private void send(ServerStream stream) {
    String host = question.host() != null ? question.host() : target.url().authority();
    RequestHead request =
        new RequestHead(
            HttpMethod.GET,
            question.path(),
            host,
            Protocol.HTTP_1_1,
            new Fields(),
            Stream.UNKNOWN_LENGTH,
            false,
            WEIR);
    HeadWriter head = stream.startRequest(request, question.path(), host, this);
    head.add(USER_AGENT, question.userAgent());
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
  public void onBroken(Breakage how) {
    end(unreachable.isEmpty() ? "it broke off, or its answer was not valid HTTP" : unreachable);
  }

  @Override
  public void onReady(Http2Client connection) {
    if (connection.hasRoom()) {
      send(connection.openStream());
    }
  }

  @Override
  public void onClosed(Http2Client connection) {
    onBroken(Breakage.BROKEN);
  }

  @Override
  public void onClosed(Http1Client connection) {}

  @Override
  public void onRoom(Http2Client connection) {}

  @Override
  public void onIdle(Http1Client connection) {}

  @Override
  public void onLull() {}

  @Override
  public void onWritable() {}
}
