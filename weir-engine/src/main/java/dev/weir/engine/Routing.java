package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.caller.KeyFacts;
import dev.weir.request.Address;
import dev.weir.request.Target;
import dev.weir.route.Rewrite;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Ticket} that says who a request is from and where it is going. */
public abstract sealed class Routing permits Verdict {
  /** Null for a target that cannot be read. */
  final @Nullable Facts facts;

  final @Nullable RoutePlan route;
  private final Address caller;
  private final boolean peerTrusted;

  Routing(@Nullable Facts facts, Address caller, boolean peerTrusted) {
    this.facts = facts;
    this.route = facts == null ? null : facts.route;
    this.caller = caller;
    this.peerTrusted = peerTrusted;
  }

  /** Null for a bad target or no route. It is known before the first {@link Ticket#advance}. */
  public @Nullable RoutePlan route() {
    return route;
  }

  /** The request's target, unless it is refused for a bad one. */
  public Target target() {
    return facts().target();
  }

  /** What the upstream is asked for, under a rewrite of the route's or of one of its fallbacks'. */
  public String target(@Nullable Rewrite rewrite) {
    return rewrite == null
        ? target().forwarded()
        : requireNonNull(facts().rewritten(rewrite), "The target does not fit the rewrite");
  }

  /** The caller's side of the route's {@code to}, as an index into it. */
  public int splitIndex() {
    return facts().splitIndex();
  }

  /** The client's name if something vouches for it, else a hash of it, which is safe to store. */
  public @Nullable String clientName() {
    return facts().client().shownName();
  }

  /** The route's pattern or regex that the path met; null for no route. */
  public @Nullable String template() {
    return facts == null ? null : facts.template();
  }

  /** What the request's keys are made of; null for a target that cannot be read. */
  public @Nullable KeyFacts keyFacts() {
    return facts;
  }

  /** Whether this is a browser's CORS preflight, which is no call and never falls back. */
  public boolean preflight() {
    return facts != null && facts.kind == Facts.Kind.PREFLIGHT;
  }

  /** The caller's address, as seen through any trusted proxies. */
  public Address caller() {
    return caller;
  }

  /** Whether {@code abuse} had flagged the caller, in shadow too, when it met its limits. */
  boolean flagged() {
    return facts != null && facts.flag != null;
  }

  /** Whether the peer's forwarded headers are believed. */
  public boolean peerTrusted() {
    return peerTrusted;
  }

  /**
   * Gives the body's values at {@link RoutePlan#bodyPointers}, before the first {@link
   * Ticket#advance}.
   */
  public void bodyRead(Map<String, List<String>> values) {
    facts().body = values;
  }

  final Facts facts() {
    return requireNonNull(facts, "The request's target cannot be read");
  }
}
