package dev.weir.route;

import com.google.re2j.Pattern;
import dev.weir.request.Latin1Text;
import dev.weir.route.PathPattern.PatternSegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A trie of path segments, in lower case, that names the candidates for a path in order of rank.
 * Each step is one hash lookup, so the number of routes does not matter.
 *
 * <p>A pattern ends at a node. A regex hangs where its literal prefix ends, which may be partway
 * through a segment, and is a candidate for every path that gets there.
 *
 * <p>What follows a {@code **} is tried at each later segment. That would multiply for each further
 * {@code **}, but the first arrival at one is also the earliest and finds all that a later one
 * could, so each is entered once and a walk is linear in the path.
 */
final class PathIndex {
  private static final int[] NO_LENGTHS = {};

  private @Nullable SubstringMap<PathIndex> literals;
  private @Nullable PathIndex one;
  private @Nullable PathIndex any;

  /** Regex prefixes that end within the next segment, and their distinct lengths. */
  private @Nullable SubstringMap<PathIndex> starts;

  private int[] startLengths = NO_LENGTHS;
  private @Nullable List<RouteCandidate> ending;
  private @Nullable List<RouteCandidate> passing;
  private boolean leadsToAny;

  /** Matches must be added in order of rank. */
  void add(RouteCandidate match) {
    Pattern regex = match.path.regex();
    if (regex != null) {
      PathIndex node = nodeFor(Latin1Text.fold(RegexPrefix.of(regex.pattern()).text()));
      node.passing = with(node.passing, match);
      return;
    }
    PathIndex node = this;
    PathIndex lastAny = null;
    for (PatternSegment segment : match.path.pattern().folded().segments()) {
      node = node.child(segment);
      if (segment.kind() == PathPattern.SegmentKind.ANY) {
        if (lastAny != null) {
          lastAny.leadsToAny = true;
        }
        lastAny = node;
      }
    }
    node.ending = with(node.ending, match);
  }

  private PathIndex child(PatternSegment segment) {
    if (segment.kind() == PathPattern.SegmentKind.ONE) {
      one = one == null ? new PathIndex() : one;
      return one;
    }
    if (segment.kind() == PathPattern.SegmentKind.ANY) {
      any = any == null ? new PathIndex() : any;
      return any;
    }
    return literal(segment.text());
  }

  private PathIndex literal(String name) {
    literals = literals == null ? new SubstringMap<>() : literals;
    return literals.getOrAdd(name, PathIndex::new);
  }

  private PathIndex nodeFor(String prefix) {
    if (prefix.length() <= 1 || !prefix.startsWith("/")) {
      return this;
    }
    int end = PathPattern.segmentEnd(prefix, 0);
    String name = prefix.substring(1, end);
    if (end < prefix.length()) {
      return literal(name).nodeFor(prefix.substring(end));
    }
    if (Arrays.stream(startLengths).noneMatch(length -> length == name.length())) {
      startLengths = Arrays.copyOf(startLengths, startLengths.length + 1);
      startLengths[startLengths.length - 1] = name.length();
    }
    starts = starts == null ? new SubstringMap<>() : starts;
    return starts.getOrAdd(name, PathIndex::new);
  }

  private static List<RouteCandidate> with(
      @Nullable List<RouteCandidate> matches, RouteCandidate match) {
    if (matches == null) {
      // Most nodes have one, and this list has no array to miss in the processor's cache.
      return List.of(match);
    }
    List<RouteCandidate> all = matches.size() == 1 ? new ArrayList<>(matches) : matches;
    all.add(match);
    return all;
  }

  /** The first candidate for a lower-case canonical path that ranks after {@code rank}, or best. */
  @Nullable RouteCandidate next(String path, int rank, @Nullable RouteCandidate best) {
    return walk(path, PathPattern.firstSlash(path), rank, best, null);
  }

  private @Nullable RouteCandidate walk(
      String path,
      int at,
      int rank,
      @Nullable RouteCandidate best,
      @Nullable Set<PathIndex> entered) {
    best = first(passing, rank, best);
    if (any != null && (entered == null || entered.add(any))) {
      best = any.absorb(path, at, rank, best, entered);
    }
    if (at == path.length()) {
      return first(ending, rank, best);
    }
    if (literals == null && one == null && starts == null) {
      return best;
    }
    int end = PathPattern.segmentEnd(path, at);
    for (int length : startLengths) {
      PathIndex start =
          starts == null || length >= end - at ? null : starts.get(path, at + 1, at + 1 + length);
      best = start == null ? best : first(start.passing, rank, best);
    }
    PathIndex literal = literals == null ? null : literals.get(path, at + 1, end);
    best = literal == null ? best : literal.walk(path, end, rank, best, entered);
    return one == null ? best : one.walk(path, end, rank, best, entered);
  }

  private @Nullable RouteCandidate absorb(
      String path,
      int at,
      int rank,
      @Nullable RouteCandidate best,
      @Nullable Set<PathIndex> entered) {
    if (literals == null && one == null && any == null) {
      return first(ending, rank, best);
    }
    Set<PathIndex> seen = entered == null && leadsToAny ? new HashSet<>() : entered;
    for (int from = at; from < path.length(); from = PathPattern.segmentEnd(path, from)) {
      best = walk(path, from, rank, best, seen);
    }
    return walk(path, path.length(), rank, best, seen);
  }

  private static @Nullable RouteCandidate first(
      @Nullable List<RouteCandidate> matches, int rank, @Nullable RouteCandidate best) {
    if (matches == null) {
      return best;
    }
    int low = 0;
    int high = matches.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (matches.get(middle).rank <= rank) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < matches.size() && (best == null || matches.get(low).rank < best.rank)
        ? matches.get(low)
        : best;
  }
}
