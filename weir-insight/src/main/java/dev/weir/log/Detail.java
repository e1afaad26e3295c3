package dev.weir.log;

import dev.weir.policy.Source;

/**
 * Something of a request that a rule reads, and that a log may lack.
 *
 * @param asSent whether the rule needs the text itself; if not, a hash of it will do
 */
public record Detail(Source source, boolean asSent) {
  public static Detail key(Source source) {
    return new Detail(source, false);
  }

  public static Detail text(Source source) {
    return new Detail(source, true);
  }

  public boolean isInQuery() {
    return source.kind() == Source.Kind.QUERY;
  }
}
