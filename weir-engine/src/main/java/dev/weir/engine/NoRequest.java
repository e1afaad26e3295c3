package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.request.Address;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.route.Origin;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Stands in for the request that a call in code does not have. */
final class NoRequest implements Request {
  static final NoRequest INSTANCE = new NoRequest();

  final Target target = requireNonNull(Target.parse("/"));
  final Origin origin = new Origin(new Address(0, 0), true);

  private NoRequest() {}

  @Override
  public String method() {
    return "";
  }

  @Override
  public String target() {
    return "/";
  }

  @Override
  public @Nullable CharSequence host() {
    return null;
  }

  @Override
  public Iterator<? extends CharSequence> header(String name) {
    return Collections.emptyIterator();
  }

  @Override
  public Address peer() {
    return origin.address();
  }
}
