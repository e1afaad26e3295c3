package dev.weir.route;

import com.google.re2j.Pattern;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.MatchConditions.ValueTest;
import dev.weir.request.IpNetwork;
import dev.weir.request.Latin1Text;
import dev.weir.route.PathPattern.PatternSegment;
import dev.weir.route.PathPattern.SegmentKind;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Whether one route accepts all that another does. Each result is cautious: true is a proof, and
 * false may only mean that none was found.
 */
final class RouteOverlap {
  /** A segment that no literal equals, since a pattern can hold no control character. */
  static final String FRESH = "\u0001";

  private RouteOverlap() {}

  /** A canonical path that stands for the rule's: the rule's literals, with made-up wildcards. */
  static String sample(CompiledPathCondition rule) {
    Pattern regex = rule.regex();
    if (regex == null) {
      return expand(rule.pattern(), 1);
    }
    RegexPrefix prefix = RegexPrefix.of(regex.pattern());
    String text = prefix.text().startsWith("/") ? prefix.text() : "/";
    return prefix.isWhole() ? text.replaceFirst("(?<=.)/$", "") : text + FRESH;
  }

  /** The text with which all of the rule's paths begin, once they are given a trailing slash. */
  static String fixedStart(CompiledPathCondition rule) {
    String sample = sample(rule);
    return sample.contains(FRESH) ? sample.substring(0, sample.indexOf(FRESH)) : sample;
  }

  private static String expand(PathPattern pattern, int anyLength) {
    StringBuilder path = new StringBuilder();
    for (PatternSegment segment : pattern.segments()) {
      String step = "/" + (segment.kind() == SegmentKind.LITERAL ? segment.text() : FRESH);
      path.append(step.repeat(segment.kind() == SegmentKind.ANY ? anyLength : 1));
    }
    return path.isEmpty() ? "/" : path.toString();
  }

  static boolean coversPaths(CompiledPathCondition outer, CompiledPathCondition inner) {
    if (outer.caseSensitive() && !inner.caseSensitive()) {
      return false;
    }
    Pattern regex = outer.regex();
    if (regex == null) {
      return patternCovers(outer, inner);
    }
    RegexPrefix prefix = RegexPrefix.of(regex.pattern());
    boolean same = inner.regex() != null && inner.regex().pattern().equals(regex.pattern());
    return coversPaths(
            new CompiledPathCondition(outer.pattern(), null, outer.caseSensitive()), inner)
        && (same
            || (prefix.isOpenEnded()
                && spell(fixedStart(inner), outer).startsWith(spell(prefix.text(), outer))));
  }

  private static boolean patternCovers(CompiledPathCondition outer, CompiledPathCondition inner) {
    PathPattern pattern = outer.pattern();
    if (inner.regex() != null) {
      List<PatternSegment> segments = pattern.segments();
      boolean endsInAny =
          !segments.isEmpty() && segments.get(segments.size() - 1).kind() == SegmentKind.ANY;
      String start = fixedStart(inner);
      return RegexPrefix.of(inner.regex().pattern()).isWhole()
          ? pattern.matches(spell(start, outer))
          : endsInAny
              && pattern.matches(
                  spell(start.substring(0, Math.max(1, start.lastIndexOf('/'))), outer));
    }
    long anys =
        inner.pattern().segments().stream().filter(s -> s.kind() == SegmentKind.ANY).count();
    if (anys > 1) {
      return kinds(pattern).equals(List.of(SegmentKind.ANY))
          || (kinds(pattern).equals(kinds(inner.pattern()))
              && sample(outer).equals(spell(sample(inner), outer)));
    }
    // Beyond the outer pattern's length, a longer run of made-up segments shows nothing new.
    return IntStream.rangeClosed(0, anys == 0 ? 0 : pattern.segments().size() + 1)
        .allMatch(length -> pattern.matches(spell(expand(inner.pattern(), length), outer)));
  }

  private static List<SegmentKind> kinds(PathPattern pattern) {
    return pattern.segments().stream().map(PatternSegment::kind).toList();
  }

  /** Whether the outer rule accepts the inner one's {@link #sample}. */
  static boolean meets(CompiledPathCondition outer, CompiledPathCondition inner) {
    if (inner.regex() != null) {
      return coversPaths(outer, inner);
    }
    String sample = spell(sample(inner), outer);
    return outer.pattern().matches(sample)
        && (outer.regex() == null || outer.regex().matches(sample));
  }

  private static String spell(String path, CompiledPathCondition rule) {
    return rule.caseSensitive() ? path : Latin1Text.fold(path);
  }

  /**
   * What a client is free to choose besides the method and path: scheme, host, headers and query.
   */
  static boolean coversChoices(RouteCandidate outer, RouteCandidate inner) {
    MatchConditions wide = outer.route.conditions();
    MatchConditions narrow = inner.route.conditions();
    return (wide.scheme() == null || wide.scheme().equals(narrow.scheme()))
        && (outer.host.isEmpty() || ConditionMatcher.hostCovers(outer.host, inner.host))
        && coversFields(wide.headers(), narrow.headers())
        && coversFields(wide.query(), narrow.query());
  }

  private static boolean coversFields(Map<String, ValueTest> outer, Map<String, ValueTest> inner) {
    for (Map.Entry<String, ValueTest> field : outer.entrySet()) {
      ValueTest narrow = inner.get(field.getKey());
      if (narrow == null || !coversValues(field.getValue(), narrow)) {
        return false;
      }
    }
    return true;
  }

  private static boolean coversValues(ValueTest outer, ValueTest inner) {
    if (outer instanceof MatchConditions.Present wanted
        && !(inner instanceof MatchConditions.Present)) {
      return wanted.present();
    }
    if (outer instanceof MatchConditions.Matches matches
        && inner instanceof MatchConditions.Equals equals) {
      return matches.regex().matches(equals.value());
    }
    return outer.equals(inner);
  }

  static boolean coversIps(RouteCandidate outer, RouteCandidate inner) {
    List<IpNetwork> wide = outer.route.conditions().ips();
    List<IpNetwork> narrow = inner.route.conditions().ips();
    return wide.isEmpty()
        || (!narrow.isEmpty()
            && narrow.stream()
                .allMatch(
                    n ->
                        wide.stream().anyMatch(w -> w.bits() <= n.bits() && w.contains(n.base()))));
  }
}
