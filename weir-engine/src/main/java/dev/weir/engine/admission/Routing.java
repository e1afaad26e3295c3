package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.BreakerStateMachine;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.identity.KeyInputs;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.route.PathRewrite;
import dev.weir.route.ReversePathRewrite;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Ticket} that says who a request is from and where it is going. */
public abstract sealed class Routing permits Verdict {
  /** Null for a target that cannot be read. */
  final @Nullable RequestContext context;

  final @Nullable CompiledRoute route;
  private final IpAddress clientAddress;
  private final boolean peerTrusted;

  Routing(@Nullable RequestContext context, IpAddress clientAddress, boolean peerTrusted) {
    this.context = context;
    this.route = context == null ? null : context.route;
    this.clientAddress = clientAddress;
    this.peerTrusted = peerTrusted;
  }

  /** Null for a bad target or no route. It is known before the first {@link Ticket#advance}. */
  public @Nullable CompiledRoute route() {
    return route;
  }

  /** The request's target, unless it is refused for a bad one. */
  public RequestTarget target() {
    return context().target();
  }

  /** What the upstream is asked for, under a rewrite of the route's or of one of its fallbacks'. */
  public String target(@Nullable PathRewrite rewrite) {
    return rewrite == null
        ? target().forwarded()
        : requireNonNull(context().rewritten(rewrite), "The target does not fit the rewrite");
  }

  /** The way back from the upstream's paths under this rewrite; null if there is none. */
  public @Nullable ReversePathRewrite reverse(PathRewrite rewrite) {
    return context().reversed(rewrite);
  }

  /** The caller's side of the route's {@code to}, as an index into it. */
  public int splitIndex() {
    return context().splitIndex();
  }

  /** The client's name if something vouches for it, else a hash of it, which is safe to store. */
  public @Nullable String clientName() {
    return context().client().shownName();
  }

  /**
   * Who is held to account for the request's failures: a client that something vouches for, or else
   * its address, since anyone can make names up. A call in code is nobody's.
   */
  public long clientId() {
    if (context().kind == RequestContext.Kind.CALL) {
      return BreakerStateMachine.ANY_CLIENT;
    }
    long named = context().client().id();
    return named != 0 ? named : clientAddress.clientId();
  }

  /** The route's pattern or regex that the path met; null for no route. */
  public @Nullable String template() {
    return context == null ? null : context.template();
  }

  /** What the request's keys are made of; null for a target that cannot be read. */
  public @Nullable KeyInputs keyInputs() {
    return context;
  }

  /** Whether this is a browser's CORS preflight, which is no call and never falls back. */
  public boolean preflight() {
    return context != null && context.kind == RequestContext.Kind.PREFLIGHT;
  }

  /** The caller's address, as seen through any trusted proxies. */
  public IpAddress clientAddress() {
    return clientAddress;
  }

  /** Whether {@code abuse} had flagged the caller, in shadow too, when it met its limits. */
  public boolean flagged() {
    return context != null && context.flag != null;
  }

  /** Whether the peer's forwarded headers are believed. */
  public boolean peerTrusted() {
    return peerTrusted;
  }

  /** Gives the body's values at {@link CompiledRoute#bodyPointers}, before the limits are asked. */
  public void bodyRead(Map<String, List<String>> values) {
    context().body = values;
  }

  /** Sets the value of {@code per: attribute:NAME}. It counts if the limits have not been asked. */
  public void setAttribute(String name, String value) {
    context().setAttribute(name, value);
  }

  /** Names the client. It counts for the limits if they have not been asked. */
  public void setClient(String name) {
    context().setClient(name);
  }

  final RequestContext context() {
    return requireNonNull(context, "The request's target cannot be read");
  }
}
