package dev.weir.identity;

import dev.weir.policy.ClientSettings;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.token.TokenClaims;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A request under test, built up one fact at a time. */
final class Sent implements LimitKeyInputs {
  private final List<String> headers = new ArrayList<>();
  private final String method;
  private final String target;
  private IpAddress address = IpAddress.parse("192.0.2.1");
  private ClientSettings clients = new ClientSettings(List.of(), null, Map.of(), null, null);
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

  static RequestAttribute source(String written) {
    String[] parts = written.split(":");
    return new RequestAttribute(
        RequestAttribute.AttributeKind.valueOf(parts[0].toUpperCase(Locale.ROOT)),
        parts.length > 1 ? parts[1] : "");
  }

  Sent from(String address) {
    this.address = IpAddress.parse(address);
    return this;
  }

  Sent under(ClientSettings clients) {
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
  public RequestView request() {
    return new RequestView() {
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
      public IpAddress peer() {
        return IpAddress.parse("10.0.0.1");
      }
    };
  }

  @Override
  public RequestTarget target() {
    return RequestTarget.parse(target);
  }

  @Override
  public IpAddress address() {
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
  public ClientIdentity client() {
    return new ClientDirectory(clients, null, () -> null).identify(request(), target(), claims());
  }

  @Override
  public TokenClaims claims() {
    return TokenClaims.NONE;
  }
}
