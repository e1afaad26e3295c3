package dev.weir.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.json.StructuredOutput;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.util.LinkedHashMap;
import java.util.Map;

/** A whole response of the admin port. Immutable. Unless told otherwise, nobody may cache it. */
public final class AdminResponse {
  private static final Map<String, String> USUAL_HEADERS =
      Map.of("Cache-Control", "no-store", "X-Content-Type-Options", "nosniff");

  private final LocalResponse response;
  private final Map<String, String> headers;

  private AdminResponse(LocalResponse response, Map<String, String> headers) {
    this.response = response;
    this.headers = headers;
  }

  /** The array is not copied. */
  public static AdminResponse of(int status, String mediaType, byte[] body) {
    return of(
        new LocalResponse(
            HttpResponseStatus.valueOf(status), mediaType, new AsciiString(body, false)));
  }

  static AdminResponse of(LocalResponse response) {
    return new AdminResponse(response, USUAL_HEADERS);
  }

  public static AdminResponse json(StructuredOutput body) {
    return of(200, "application/json", line(body));
  }

  public static AdminResponse text(String body) {
    return of(200, "text/plain; charset=utf-8", body.getBytes(UTF_8));
  }

  public static AdminResponse problem(int status, String detail) {
    return problem(status, detail, new StructuredOutput());
  }

  /** A problem with more members, to which the usual three are added. */
  public static AdminResponse problem(int status, String detail, StructuredOutput members) {
    members
        .with("title", HttpResponseStatus.valueOf(status).reasonPhrase())
        .with("status", status)
        .with("detail", detail);
    return of(status, ProblemResponse.MEDIA_TYPE, line(members));
  }

  /** The same with this header, whose value must be valid and never a client's own text. */
  public AdminResponse with(String name, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(name, value);
    return new AdminResponse(response, more);
  }

  void send(ClientStream client) {
    HeaderWriter head = response.start(client);
    headers.forEach((name, value) -> head.add(AsciiString.of(name), value));
    response.finish(head, client);
  }

  private static byte[] line(StructuredOutput body) {
    return (body.json() + "\n").getBytes(UTF_8);
  }
}
