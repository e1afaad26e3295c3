package dev.weir.caller;

import dev.weir.policy.Clients;
import dev.weir.policy.Source;
import dev.weir.request.Address;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.token.Claims;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A request under test, built up one fact at a time. */
final class Sent implements KeyFacts {
  private final List<String> headers = new ArrayList<>();
  private final String method;
  private final String target;
  private Address address = Address.parse("192.0.2.1");
  private Clients clients = new Clients(List.of(), null, Map.of(), null, null);
  private String route = "api";
  private String param;
  private boolean caseSensitive;

  Sent(String method, String target) {
    this.method = method;
    this.target = target;
  }

  static Sent get(String target) {
    return new Sent("GET", target);
  }

  /** Each line is {@code name:value}, with the name in lower case. */
  static Sent with(String... headerLines) {
    Sent sent = get("/");
    sent.headers.addAll(List.of(headerLines));
    return sent;
  }

  static Source source(String written) {
    String[] parts = written.split(":");
    return new Source(
        Source.Kind.valueOf(parts[0].toUpperCase(Locale.ROOT)), parts.length > 1 ? parts[1] : "");
  }

  Sent from(String address) {
    this.address = Address.parse(address);
    return this;
  }

  Sent under(Clients clients) {
    this.clients = clients;
    return this;
  }

  Sent routed(String route, String param, boolean caseSensitive) {
    this.route = route;
    this.param = param;
    this.caseSensitive = caseSensitive;
    return this;
  }

  @Override
  public Request request() {
    return new Request() {
      @Override
      public String method() {
        return method;
      }

      @Override
      public String target() {
        return target;
      }

      @Override
      public CharSequence host() {
        return header("host").hasNext() ? header("host").next() : null;
      }

      // Not Strings, since a door's values need not be.
      @Override
      public Iterator<StringBuilder> header(String name) {
        return headers.stream()
            .filter(line -> line.startsWith(name + ":"))
            .map(line -> new StringBuilder(line.substring(name.length() + 1)))
            .iterator();
      }

      @Override
      public Address peer() {
        return Address.parse("10.0.0.1");
      }
    };
  }

  @Override
  public Target target() {
    return Target.parse(target);
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public String routeName() {
    return route;
  }

  @Override
  public boolean caseSensitive() {
    return caseSensitive;
  }

  @Override
  public String param(String name) {
    return param;
  }

  @Override
  public Client client() {
    return new ClientDirectory(clients, null, () -> null).identify(request(), target(), claims());
  }

  @Override
  public Claims claims() {
    return Claims.NONE;
  }
}
