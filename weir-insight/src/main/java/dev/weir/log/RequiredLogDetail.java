package dev.weir.log;

import dev.weir.policy.RequestAttribute;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Something of a request that a rule reads, and that a log may lack.
 *
 * @param asSent whether the rule needs the text itself; if not, a hash of it will do
 */
public record RequiredLogDetail(RequestAttribute source, boolean asSent) {
  public static RequiredLogDetail key(RequestAttribute source) {
    return new RequiredLogDetail(source, false);
  }

  public static RequiredLogDetail text(RequestAttribute source) {
    return new RequiredLogDetail(source, true);
  }

  /** The lower-case name of the header that a client sends it in, or null if there is none. */
  @Nullable String header() {
    if (source.kind() == RequestAttribute.AttributeKind.COOKIE) {
      return "cookie";
    }
    boolean madeUp = source.name().startsWith(":");
    return source.isField() && !isInQuery() && !madeUp
        ? source.name().toLowerCase(Locale.ROOT)
        : null;
  }

  public boolean isInQuery() {
    return source.kind() == RequestAttribute.AttributeKind.QUERY;
  }
}
