package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http1.Http1UpstreamConnection;
import io.netty.channel.Channel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection that a pool wants: first a place under the cap, then a connect attempt. */
final class ConnectionRequest implements PendingUpstreamStream, ConnectAttempt.ConnectListener {
  /** How often it was passed at the head of the queue. The cap's lock guards it. */
  int passes;

  private final ConnectionPool pool;
  private final ConnectionCap cap;
  private final boolean http2;
  private final ConnectAttempt.ConnectListener listener;
  private final @Nullable Consumer<Http1UpstreamConnection> heir;
  private boolean waiting;
  private @Nullable ConnectAttempt connectAttempt;

  /** {@code heir} would take a connection that another request has finished with instead. */
  ConnectionRequest(
      ConnectionPool pool,
      boolean http2,
      ConnectAttempt.ConnectListener listener,
      @Nullable Consumer<Http1UpstreamConnection> heir) {
    this.pool = pool;
    this.cap = pool.connections.cap;
    this.http2 = http2;
    this.listener = listener;
    this.heir = heir;
  }

  /** Connects or joins the queue. It gives false, and reports nothing, if the queue is full. */
  boolean place(boolean exempt) {
    ConnectionCap.AcquireResult result = cap.request(this, exempt);
    if (result == ConnectionCap.AcquireResult.GRANTED) {
      connect();
    } else if (result == ConnectionCap.AcquireResult.WAIT) {
      waiting = true;
      pool.connections.callInSpares();
    }
    return result != ConnectionCap.AcquireResult.FULL;
  }

  /** Its turn has come. Any thread may call this. */
  void grant() {
    pool.loop.execute(
        () -> {
          if (waiting) {
            waiting = false;
            connect();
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

  private void connect() {
    UpstreamServerConnections to = pool.connections;
    connectAttempt = new ConnectAttempt(to.loops, pool.loop, to.target(), http2, this);
    connectAttempt.start();
  }

  @Override
  public void onConnected(Channel channel) {
    connectAttempt = null;
    channel.closeFuture().addListener(closed -> cap.release());
    listener.onConnected(channel);
  }

  @Override
  public void onFailed(ProblemResponse why) {
    connectAttempt = null;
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
  public boolean isConnecting() {
    return connectAttempt != null;
  }

  @Override
  public void cancel() {
    if (waiting) {
      waiting = false;
      cap.leave(this);
    } else if (connectAttempt != null) {
      connectAttempt.cancel();
      connectAttempt = null;
      cap.release();
    }
  }
}
