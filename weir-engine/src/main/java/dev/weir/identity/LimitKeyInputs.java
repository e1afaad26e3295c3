package dev.weir.identity;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.token.TokenClaims;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a key can be made of. Each fact is asked for only by a limit that needs it. */
public interface LimitKeyInputs {
  RequestView request();

  RequestTarget target();

  /** The client's own address, as seen through any trusted proxies. */
  IpAddress address();

  /** Null if no route matched. */
  @Nullable String routeName();

  /** Whether the route tells paths apart by letter case. */
  boolean caseSensitive();

  /** The value of one of the route's path parameters, or null if it has none by this name. */
  @Nullable String param(String name);

  /** Every value that the body has at this pointer. */
  default List<String> bodyValues(String pointer) {
    return List.of();
  }

  /** The value that a filter has set under this name. */
  default @Nullable String attribute(String name) {
    return null;
  }

  /** What the request's token says, if its route reads one. */
  TokenClaims claims();

  /** What {@link ClientDirectory#identify} says of this request. */
  ClientIdentity client();
}
