package dev.weir.route;

import dev.weir.route.PathPattern.PatternSegment;
import dev.weir.route.PathPattern.SegmentKind;
import java.util.Comparator;
import java.util.List;

/** The rules that order two routes which both match. The first that tells them apart decides. */
enum RoutePrecedence {
  SCHEME("names the scheme"),
  HOST("names the host"),
  LITERAL("has a wholly literal path"),
  REGEX("has a regex, which goes before a pattern"),
  PATTERN("has the more specific path"),
  CONDITIONS("has more conditions"),
  HOST_NAME("has the more specific host"),
  LETTER_CASE("is case-sensitive"),
  FILE_ORDER("comes first in the file");

  private static final List<RoutePrecedence> RULES = List.of(values());

  static final Comparator<RouteCandidate> ORDER = (a, b) -> deciding(a, b).compare(a, b);

  /** What is true of the winner, to follow its name. */
  final String reason;

  RoutePrecedence(String reason) {
    this.reason = reason;
  }

  static RoutePrecedence deciding(RouteCandidate a, RouteCandidate b) {
    for (RoutePrecedence rule : RULES) {
      if (rule.compare(a, b) != 0) {
        return rule;
      }
    }
    return FILE_ORDER;
  }

  private int compare(RouteCandidate a, RouteCandidate b) {
    return switch (this) {
      case SCHEME -> Boolean.compare(a.matcher.scheme() == null, b.matcher.scheme() == null);
      case HOST -> Boolean.compare(a.host.isEmpty(), b.host.isEmpty());
      case LITERAL -> Boolean.compare(isLiteral(b), isLiteral(a));
      case REGEX -> Boolean.compare(a.path.regex() == null, b.path.regex() == null);
      case PATTERN -> compareSegments(a.path.pattern().segments(), b.path.pattern().segments());
      case CONDITIONS -> Integer.compare(b.matcher.detailCount(), a.matcher.detailCount());
      case HOST_NAME -> Integer.compare(exactness(b.host), exactness(a.host));
      case LETTER_CASE -> Boolean.compare(b.path.caseSensitive(), a.path.caseSensitive());
      case FILE_ORDER -> Integer.compare(a.index(), b.index());
    };
  }

  private static boolean isLiteral(RouteCandidate match) {
    for (PatternSegment segment : match.path.pattern().segments()) {
      if (segment.kind() != SegmentKind.LITERAL) {
        return false;
      }
    }
    return true;
  }

  private static int compareSegments(List<PatternSegment> a, List<PatternSegment> b) {
    for (int i = 0; i < Math.max(a.size(), b.size()); i++) {
      if (looseness(a, i) != looseness(b, i)) {
        return looseness(a, i) - looseness(b, i);
      }
    }
    return 0;
  }

  /** From the left: a literal, then one of any name, then the pattern's end, then any number. */
  private static int looseness(List<PatternSegment> segments, int place) {
    if (place >= segments.size()) {
      return 2;
    }
    return switch (segments.get(place).kind()) {
      case LITERAL -> 0;
      case ONE -> 1;
      case ANY -> 3;
    };
  }

  private static int exactness(String host) {
    return host.startsWith("*.") ? host.length() : Integer.MAX_VALUE;
  }
}
