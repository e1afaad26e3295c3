package dev.weir.route;

import dev.weir.policy.Route;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where one way to meet a route leads: to which upstreams, and to which of their paths. */
record UpstreamPathMapping(RouteCandidate way, @Nullable PathRewrite rewrite) {
  /** Stands for any segment. No policy is likely to name it. */
  private static final String SOME_NAME = "~0~";

  static UpstreamPathMapping of(RouteCandidate way) {
    return new UpstreamPathMapping(way, PathRewrite.of(way.route.transform()));
  }

  /** The upstreams that get some of a route's clients. */
  static List<String> upstreams(Route route) {
    return route.to().stream()
        .filter(s -> s.weight() > 0)
        .map(Route.UpstreamShare::upstream)
        .toList();
  }

  static boolean shareAnUpstream(Route one, Route other) {
    return upstreams(one).stream().anyMatch(upstreams(other)::contains);
  }

  static boolean changePathsAlike(Route one, Route other) {
    return Objects.equals(one.transform().rewrite(), other.transform().rewrite())
        && Objects.equals(one.transform().stripPrefix(), other.transform().stripPrefix());
  }

  /** What the upstream gets for a sample of this way's paths; null if none is found. */
  @Nullable RequestTarget sample() {
    RequestTarget asked = sampleAsked();
    return asked == null ? null : given(asked);
  }

  /** What a client would ask for so that the upstream gets this path; null if none is found. */
  @Nullable RequestTarget askedFor(RequestTarget wanted) {
    String prefix = way.route.transform().stripPrefix();
    RequestTarget asked;
    if (rewrite == null) {
      asked = wanted;
    } else if (prefix != null) {
      asked = RequestTarget.parse(Latin1Text.toBytes(prefix) + wanted.forwarded());
    } else {
      asked = way.path.regex() == null ? filledFrom(wanted) : sampleAsked();
    }
    RequestTarget given = asked == null ? null : given(asked);
    return given != null && given.path().equals(wanted.path()) ? asked : null;
  }

  private @Nullable RequestTarget sampleAsked() {
    return RequestTarget.parse(
        Latin1Text.toBytes(RouteOverlap.sample(way.path).replace(RouteOverlap.FRESH, SOME_NAME)));
  }

  private @Nullable RequestTarget given(RequestTarget asked) {
    if (!way.path.matches(asked)) {
      return null;
    }
    String given =
        rewrite == null ? asked.forwarded() : rewrite.apply(asked, way, way.path.caseSensitive());
    return given == null ? null : RequestTarget.parse(given);
  }

  /** The way's pattern, with each parameter read from where the template would have put it. */
  private @Nullable RequestTarget filledFrom(RequestTarget wanted) {
    PathPattern template;
    try {
      String written = Objects.requireNonNull(way.route.transform().rewrite());
      template = PathPattern.parse(written.replace("{**}", PathRewrite.REST)).folded();
    } catch (IllegalArgumentException notWholeSegments) {
      return sampleAsked();
    }
    StringBuilder path = new StringBuilder("/");
    for (PathPattern.PatternSegment segment : way.path.pattern().segments()) {
      String text = segment.text();
      if (segment.kind() != PathPattern.SegmentKind.LITERAL) {
        String name = segment.kind() == PathPattern.SegmentKind.ANY ? PathRewrite.REST : text;
        PathPattern.ParameterSpan span = template.span(wanted.path(), name);
        text = span == null ? SOME_NAME : wanted.path().substring(span.start(), span.end());
      }
      path.append(text).append('/');
    }
    return RequestTarget.parse(Latin1Text.toBytes(path.toString()));
  }
}
