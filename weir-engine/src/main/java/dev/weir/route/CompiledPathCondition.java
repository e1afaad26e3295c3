package dev.weir.route;

import com.google.re2j.Pattern;
import dev.weir.policy.MatchConditions;
import dev.weir.request.Latin1Text;
import dev.weir.request.RawPathSegmentLocator;
import dev.weir.request.RequestTarget;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of the paths that conditions accept, compiled.
 *
 * @param pattern in lower case unless {@code caseSensitive}; {@code /**} if none was given
 */
record CompiledPathCondition(PathPattern pattern, @Nullable Pattern regex, boolean caseSensitive) {
  static List<CompiledPathCondition> of(MatchConditions conditions) {
    boolean cased = conditions.caseSensitive();
    Pattern regex = conditions.regex() == null ? null : Regexes.compile(conditions.regex(), cased);
    return (conditions.paths().isEmpty() ? List.of("/**") : conditions.paths())
        .stream()
            .map(PathPattern::parse)
            .map(
                pattern ->
                    new CompiledPathCondition(cased ? pattern : pattern.folded(), regex, cased))
            .toList();
  }

  boolean matches(RequestTarget reading) {
    return pattern.matches(reading.path(caseSensitive))
        && (regex == null || run(regex, reading) != null);
  }

  /** Whether finding this rule in a {@link PathIndex} already proves that it matches. */
  boolean isSettledByIndex() {
    return regex == null && !caseSensitive;
  }

  /** The parameter in a reading that {@link #matches}, as the canonical path spells it. */
  @Nullable String parameter(RequestTarget reading, String name) {
    if (regex == null || !regex.namedGroups().containsKey(name)) {
      return pattern.parameter(reading.path(caseSensitive), name);
    }
    com.google.re2j.Matcher match = run(regex, reading);
    String value = match == null ? null : match.group(name);
    return value == null || caseSensitive ? value : Latin1Text.fold(value);
  }

  /**
   * What a rewrite can name. Under a regex, {@link PathRewrite#REST} would only be the whole path.
   */
  List<String> names() {
    if (regex != null) {
      return Regexes.parameters(regex);
    }
    List<String> names = new ArrayList<>(pattern.parameters());
    if (pattern.hasRest()) {
      names.add(PathRewrite.REST);
    }
    return names;
  }

  /** Where one of the {@link #names} is in a reading; a group that took no part is empty. */
  PathPattern.@Nullable ParameterSpan span(RequestTarget reading, String name) {
    if (regex == null) {
      return pattern.span(reading.path(caseSensitive), name);
    }
    // A group that can take the client's trailing slash keeps it.
    com.google.re2j.Matcher slashed = regex.matcher(reading.path(true) + "/");
    boolean keepsSlash = RawPathSegmentLocator.endsInSlash(reading) && reading.path().length() > 1;
    com.google.re2j.Matcher match = keepsSlash && slashed.matches() ? slashed : run(regex, reading);
    return match == null ? null : new PathPattern.ParameterSpan(match.start(name), match.end(name));
  }

  /** A canonical path has lost its trailing slash, which a regex may ask for. */
  private static com.google.re2j.@Nullable Matcher run(Pattern regex, RequestTarget reading) {
    String path = reading.path(true);
    com.google.re2j.Matcher match = regex.matcher(path);
    return match.matches() || (path.length() > 1 && match.reset(path + "/").matches())
        ? match
        : null;
  }
}
