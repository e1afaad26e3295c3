package dev.weir.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A whole response: one that a filter gives, or the result of a subrequest. Weir does not change
 * it, so a filter may give the same one to many requests.
 */
@SuppressWarnings("ArrayRecordComponent")
public record Response(int status, Headers headers, byte[] body) {
  /** The status must be from 200 to 599. */
  public Response {
    if (status < 200 || status > 599) {
      throw new IllegalArgumentException("A response's status must be from 200 to 599");
    }
  }

  /** A response with no body. */
  public static Response of(int status) {
    return new Response(status, Headers.create(), new byte[0]);
  }

  public static Response text(int status, String text) {
    return withBody(status, "text/plain; charset=utf-8", text);
  }

  public static Response json(int status, String json) {
    return withBody(status, "application/json", json);
  }

  private static Response withBody(int status, String type, String body) {
    return new Response(status, Headers.create(), body.getBytes(UTF_8))
        .withHeader("Content-Type", type);
  }

  /** A copy with one more header. */
  public Response withHeader(String name, String value) {
    return new Response(status, SimpleHeaders.copyOf(headers, name, value), body);
  }

  /** The body, read as UTF-8. */
  public String bodyText() {
    return new String(body, UTF_8);
  }
}
