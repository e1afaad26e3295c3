package dev.weir.gateway.decision;

import dev.weir.gateway.http.HeaderNames;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.template.RedirectTemplate;
import io.netty.util.AsciiString;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a proxy tells of a request beside its headers, and how each protocol names it. */
enum DecisionRequestAttribute {
  ADDRESS(HeaderNames.FORWARDED_FOR, "remote_address"),
  METHOD(AsciiString.cached("X-Forwarded-Method"), "method"),
  TARGET(AsciiString.cached("X-Forwarded-Uri"), "path"),
  HOST(HeaderNames.FORWARDED_HOST, "host"),
  SCHEME(HeaderNames.FORWARDED_PROTO, "x-forwarded-proto");

  static final List<DecisionRequestAttribute> ALL = List.of(values());

  @SuppressWarnings("ImmutableEnumChecker")
  final AsciiString header;

  final String entry;

  DecisionRequestAttribute(AsciiString header, String entry) {
    this.header = header;
    this.entry = entry;
  }

  /** Whether the engine reads it from its header, as it does behind any trusted proxy. */
  boolean staysHeader() {
    return this == ADDRESS || this == SCHEME;
  }

  static @Nullable DecisionRequestAttribute ofEntry(String key) {
    for (DecisionRequestAttribute attribute : ALL) {
      if (attribute.entry.equals(key)) {
        return attribute;
      }
    }
    return null;
  }

  /** Those that choose a request's route. */
  static Set<DecisionRequestAttribute> routing(Policy policy) {
    Set<DecisionRequestAttribute> read = EnumSet.noneOf(DecisionRequestAttribute.class);
    for (Route route : policy.routes()) {
      add(route.conditions(), read);
      RedirectTemplate redirect = route.redirect();
      if (redirect != null) {
        read.addAll(redirect.isAbsolute() ? List.of(SCHEME, HOST, TARGET) : List.of(TARGET));
      }
    }
    return read;
  }

  /** Those that a route, a limit or an access rule reads. */
  static Set<DecisionRequestAttribute> readBy(Policy policy) {
    Set<DecisionRequestAttribute> read = routing(policy);
    policy.limits().forEach(limit -> add(limit, read));
    for (AccessPolicy access : policy.accessPolicies()) {
      if (access.rules().anyMatch(AccessPolicy.AccessRule::readsAddress)) {
        read.add(ADDRESS);
      }
      if (access.forward() != null) {
        read.addAll(List.of(METHOD, TARGET, HOST));
      }
    }
    for (Route route : policy.routes()) {
      route.limits().forEach(limit -> add(limit, read));
    }
    return read;
  }

  private static void add(Limit limit, Set<DecisionRequestAttribute> read) {
    add(limit.when(), read);
    add(limit.unless(), read);
    for (RequestAttribute part : limit.per()) {
      switch (part.kind()) {
        case IP -> read.add(ADDRESS);
        case METHOD -> read.add(METHOD);
        case PATH, QUERY, PARAM -> read.add(TARGET);
        case HOST -> read.add(HOST);
        default -> {}
      }
    }
  }

  private static void add(
      @Nullable MatchConditions conditions, Set<DecisionRequestAttribute> read) {
    if (conditions == null || conditions.equals(MatchConditions.FLAGGED)) {
      return;
    }
    boolean anyPath = conditions.paths().isEmpty() || conditions.paths().contains("/**");
    if (!anyPath || conditions.regex() != null || !conditions.query().isEmpty()) {
      read.add(TARGET);
    }
    if (!conditions.methods().isEmpty()) {
      read.add(METHOD);
    }
    if (!conditions.hosts().isEmpty()) {
      read.add(HOST);
    }
    if (conditions.scheme() != null) {
      read.add(SCHEME);
    }
    if (!conditions.ips().isEmpty()) {
      read.add(ADDRESS);
    }
  }
}
