package dev.weir.caller;

import dev.weir.request.Address;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.token.Claims;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a key can be made of. Each fact is asked for only by a limit that needs it. */
public interface KeyFacts {
  Request request();

  Target target();

  /** The caller's own address, as seen through any trusted proxies. */
  Address address();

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

  /** What the request's token says, if its route reads one. */
  Claims claims();

  /** What {@link ClientDirectory#identify} says of this request. */
  Client client();
}
