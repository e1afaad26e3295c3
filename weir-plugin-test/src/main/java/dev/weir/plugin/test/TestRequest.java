package dev.weir.plugin.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.plugin.Headers;
import dev.weir.plugin.Request;
import dev.weir.request.RequestTarget;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request for a {@link FilterTester} to run, or one that its upstream has received. */
public final class TestRequest implements Request {
  private final String method;
  private final String target;
  private final RequestTarget parsed;
  private final Headers headers = Headers.create();
  private final Map<String, String> pathParameters = new HashMap<>();
  private final Map<String, String> claims = new HashMap<>();
  private byte[] body = new byte[0];
  private String scheme = "http";
  private String clientAddress = "127.0.0.1";
  private @Nullable String client;

  private TestRequest(String method, String target) {
    RequestTarget valid = RequestTarget.parse(target);
    if (valid == null) {
      throw new IllegalArgumentException(
          "Weir refuses the target " + target + " before any filter");
    }
    this.method = method;
    this.target = target;
    this.parsed = valid;
  }

  /** A request for a path and query, written as a client sends them. */
  public static TestRequest of(String method, String target) {
    return new TestRequest(method, target);
  }

  public static TestRequest get(String target) {
    return of("GET", target);
  }

  public static TestRequest post(String target, String body) {
    return of("POST", target).withBody(body.getBytes(UTF_8));
  }

  public TestRequest withHeader(String name, String value) {
    headers.add(name, value);
    return this;
  }

  public TestRequest withBody(byte[] bytes) {
    body = bytes.clone();
    return this;
  }

  public TestRequest withScheme(String name) {
    scheme = name;
    return this;
  }

  public TestRequest withClientAddress(String address) {
    clientAddress = address;
    return this;
  }

  /** As if an API key or a token had named the client. */
  public TestRequest withClient(String name) {
    client = name;
    return this;
  }

  /** As if the request had a verified token with this claim. */
  public TestRequest withClaim(String name, String value) {
    claims.put(name, value);
    return this;
  }

  /** As if the route's path had matched with this parameter. */
  public TestRequest withPathParameter(String name, String value) {
    pathParameters.put(name, value);
    return this;
  }

  public byte[] body() {
    return body.clone();
  }

  /** The body, read as UTF-8. */
  public String bodyText() {
    return new String(body, UTF_8);
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public String scheme() {
    return scheme;
  }

  @Override
  public @Nullable String host() {
    return headers.get("Host");
  }

  @Override
  public String target() {
    return target;
  }

  @Override
  public String path() {
    return parsed.path(true);
  }

  @Override
  public @Nullable String query(String name) {
    return parsed.query(name).stream().findFirst().orElse(null);
  }

  @Override
  public @Nullable String pathParameter(String name) {
    return pathParameters.get(name);
  }

  @Override
  public Headers headers() {
    return headers;
  }

  @Override
  public String clientAddress() {
    return clientAddress;
  }

  @Override
  public long contentLength() {
    return body.length;
  }

  @Nullable String client() {
    return client;
  }

  @Nullable String claim(String name) {
    return claims.get(name);
  }

  /** A copy for one run to change. */
  TestRequest copy() {
    TestRequest copy =
        of(method, target).withBody(body).withScheme(scheme).withClientAddress(clientAddress);
    headers.forEach(copy::withHeader);
    copy.pathParameters.putAll(pathParameters);
    copy.claims.putAll(claims);
    copy.client = client;
    return copy;
  }
}
