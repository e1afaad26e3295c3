package dev.weir.gateway.upstream;

import dev.weir.breaker.Outcome;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ServerStream;
import org.jspecify.annotations.Nullable;

/** One request's hold on one server. Only the request's loop may call it. */
public final class Lease {
  /** Hears exactly one of these for each {@link #connect}, perhaps before that returns. */
  public interface Borrower {
    void onStream(ServerStream stream);

    void onUnreachable();

    /** The server has all the connections that it may have, and the line for one is full. */
    void onBusy();
  }

  final Server server;
  final @Nullable Lease failed;
  private final Loop loop;
  private @Nullable Dial dial;

  Lease(Server server, Loop loop, @Nullable Lease failed) {
    this.server = server;
    this.loop = loop;
    this.failed = failed;
  }

  /** The host and port, as a {@code Host} header spells them. */
  public String authority() {
    return server.authority();
  }

  /**
   * Finds a stream for the request. It may be called again once a stream has proved stale.
   *
   * @param repeatable whether the request could be sent again if the server closes just then
   * @param fresh whether to pass over the connections that are idle
   */
  public void connect(RequestHead request, boolean repeatable, boolean fresh, Borrower borrower) {
    ServerStream open = fresh ? null : server.reuse(loop, repeatable);
    if (open != null) {
      borrower.onStream(open);
      return;
    }
    dial =
        server.dial(
            loop,
            opened -> {
              dial = null;
              if (opened == null) {
                borrower.onUnreachable();
              } else {
                borrower.onStream(opened);
              }
            });
  }

  /** Whether it is in line for a connection, which is no fault of the server's. */
  public boolean isWaiting() {
    return false;
  }

  /** Says how the server did, at most once. */
  public void judge(Outcome outcome) {}

  /** Ends the hold, and any dial or wait. Call it exactly once. */
  public void release() {
    if (dial != null) {
      dial.cancel();
      dial = null;
    }
  }
}
