package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http1.Http1UpstreamConnection;
import io.netty.channel.Channel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection that a pool wants: first a place under the cap, then a dial. */
final class ConnectionRequest implements PendingStream, ConnectAttempt.Listener {
  /** How often it was passed at the head of the line. The cap's lock guards it. */
  int passes;

  private final ConnectionPool pool;
  private final ConnectionCap cap;
  private final boolean http2;
  private final ConnectAttempt.Listener listener;
  private final @Nullable Consumer<Http1UpstreamConnection> heir;
  private boolean waiting;
  private @Nullable ConnectAttempt dial;

  /** {@code heir} would take a connection that another request has finished with instead. */
  ConnectionRequest(
      ConnectionPool pool,
      boolean http2,
      ConnectAttempt.Listener listener,
      @Nullable Consumer<Http1UpstreamConnection> heir) {
    this.pool = pool;
    this.cap = pool.connections.cap;
    this.http2 = http2;
    this.listener = listener;
    this.heir = heir;
  }

  /** Dials or joins the line. It gives false, and reports nothing, if the line is full. */
  boolean place(boolean exempt) {
    ConnectionCap.Answer answer = cap.request(this, exempt);
    if (answer == ConnectionCap.Answer.GRANTED) {
      dial();
    } else if (answer == ConnectionCap.Answer.WAIT) {
      waiting = true;
      pool.connections.callInSpares();
    }
    return answer != ConnectionCap.Answer.FULL;
  }

  /** Its turn has come. Any thread may call this. */
  void grant() {
    pool.loop.execute(
        () -> {
          if (waiting) {
            waiting = false;
            dial();
          } else {
            cap.release();
          }
        });
  }

  boolean canInheritFrom(ConnectionPool other) {
    return other == pool && heir != null;
  }

  void inherit(Http1UpstreamConnection spare) {
    waiting = false;
    requireNonNull(heir).accept(spare);
  }

  private void dial() {
    ServerConnections to = pool.connections;
    dial = new ConnectAttempt(to.loops, pool.loop, to.target(), http2, this);
    dial.start();
  }

  @Override
  public void onConnected(Channel channel) {
    dial = null;
    channel.closeFuture().addListener(closed -> cap.release());
    listener.onConnected(channel);
  }

  @Override
  public void onFailed(ProblemResponse why) {
    dial = null;
    cap.release();
    listener.onFailed(why);
  }

  @Override
  public void onError(Throwable cause) {
    cancel();
    listener.onError(cause);
  }

  @Override
  public boolean isWaiting() {
    return waiting;
  }

  @Override
  public boolean isDialling() {
    return dial != null;
  }

  @Override
  public void cancel() {
    if (waiting) {
      waiting = false;
      cap.leave(this);
    } else if (dial != null) {
      dial.cancel();
      dial = null;
      cap.release();
    }
  }
}
