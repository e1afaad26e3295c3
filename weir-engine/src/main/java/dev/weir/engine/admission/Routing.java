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
  final @Nullable RequestContext facts;

  final @Nullable CompiledRoute route;
  private final IpAddress caller;
  private final boolean peerTrusted;

  Routing(@Nullable RequestContext facts, IpAddress caller, boolean peerTrusted) {
    this.facts = facts;
    this.route = facts == null ? null : facts.route;
    this.caller = caller;
    this.peerTrusted = peerTrusted;
  }

  /** Null for a bad target or no route. It is known before the first {@link Ticket#advance}. */
  public @Nullable CompiledRoute route() {
    return route;
  }

  /** The request's target, unless it is refused for a bad one. */
  public RequestTarget target() {
    return facts().target();
  }

  /** What the upstream is asked for, under a rewrite of the route's or of one of its fallbacks'. */
  public String target(@Nullable PathRewrite rewrite) {
    return rewrite == null
        ? target().forwarded()
        : requireNonNull(facts().rewritten(rewrite), "The target does not fit the rewrite");
  }

  /** The way back from the upstream's paths under this rewrite; null if there is none. */
  public @Nullable ReversePathRewrite reverse(PathRewrite rewrite) {
    return facts().reversed(rewrite);
  }

  /** The caller's side of the route's {@code to}, as an index into it. */
  public int splitIndex() {
    return facts().splitIndex();
  }

  /** The client's name if something vouches for it, else a hash of it, which is safe to store. */
  public @Nullable String clientName() {
    return facts().client().shownName();
  }

  /**
   * Who is held to account for the request's failures: a client that something vouches for, or else
   * its address, since anyone can make names up. A call in code is nobody's.
   */
  public long clientId() {
    if (facts().kind == RequestContext.Kind.CALL) {
      return BreakerStateMachine.ANY_CLIENT;
    }
    long named = facts().client().id();
    return named != 0 ? named : caller.callerId();
  }

  /** The route's pattern or regex that the path met; null for no route. */
  public @Nullable String template() {
    return facts == null ? null : facts.template();
  }

  /** What the request's keys are made of; null for a target that cannot be read. */
  public @Nullable KeyInputs keyFacts() {
    return facts;
  }

  /** Whether this is a browser's CORS preflight, which is no call and never falls back. */
  public boolean preflight() {
    return facts != null && facts.kind == RequestContext.Kind.PREFLIGHT;
  }

  /** The caller's address, as seen through any trusted proxies. */
  public IpAddress caller() {
    return caller;
  }

  /** Whether {@code abuse} had flagged the caller, in shadow too, when it met its limits. */
  public boolean flagged() {
    return facts != null && facts.flag != null;
  }

  /** Whether the peer's forwarded headers are believed. */
  public boolean peerTrusted() {
    return peerTrusted;
  }

  /** Gives the body's values at {@link CompiledRoute#bodyPointers}, before the limits are asked. */
  public void bodyRead(Map<String, List<String>> values) {
    facts().body = values;
  }

  /** Sets the value of {@code per: attribute:NAME}. It counts if the limits have not been asked. */
  public void setAttribute(String name, String value) {
    facts().setAttribute(name, value);
  }

  /** Names the client. It counts for the limits if they have not been asked. */
  public void setClient(String name) {
    facts().setClient(name);
  }

  final RequestContext facts() {
    return requireNonNull(facts, "The request's target cannot be read");
  }
}
