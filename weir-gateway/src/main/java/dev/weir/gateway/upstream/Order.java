package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http1.Http1Client;
import io.netty.channel.Channel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection that a pool wants: first a place under the cap, then a dial. */
final class Order implements StreamClaim, Dial.Listener {
  /** How often it was passed at the head of the line. The cap's lock guards it. */
  int passes;

  private final Pool pool;
  private final ConnectionCap cap;
  private final boolean http2;
  private final Dial.Listener listener;
  private final @Nullable Consumer<Http1Client> heir;
  private boolean waiting;
  private @Nullable Dial dial;

  /** {@code heir} would take a connection that another request has finished with instead. */
  Order(Pool pool, boolean http2, Dial.Listener listener, @Nullable Consumer<Http1Client> heir) {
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

  boolean canInheritFrom(Pool other) {
    return other == pool && heir != null;
  }

  void inherit(Http1Client spare) {
    waiting = false;
    requireNonNull(heir).accept(spare);
  }

  private void dial() {
    Connections to = pool.connections;
    dial = new Dial(to.loops, pool.loop, to.target(), http2, this);
    dial.start();
  }

  @Override
  public void onConnected(Channel channel) {
    dial = null;
    channel.closeFuture().addListener(closed -> cap.release());
    listener.onConnected(channel);
  }

  @Override
  public void onFailed() {
    dial = null;
    cap.release();
    listener.onFailed();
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
