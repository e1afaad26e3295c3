package dev.weir.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Problem;
import dev.weir.json.Outline;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.util.LinkedHashMap;
import java.util.Map;

/** A whole answer of the admin port. Immutable. Unless told otherwise, nobody may cache it. */
public final class AdminAnswer {
  private static final Map<String, String> USUAL_HEADERS =
      Map.of("Cache-Control", "no-store", "X-Content-Type-Options", "nosniff");

  private final Answer answer;
  private final Map<String, String> headers;

  private AdminAnswer(Answer answer, Map<String, String> headers) {
    this.answer = answer;
    this.headers = headers;
  }

  /** The array is not copied. */
  public static AdminAnswer of(int status, String mediaType, byte[] body) {
    return of(
        new Answer(HttpResponseStatus.valueOf(status), mediaType, new AsciiString(body, false)));
  }

  static AdminAnswer of(Answer answer) {
    return new AdminAnswer(answer, USUAL_HEADERS);
  }

  public static AdminAnswer json(Outline body) {
    return of(200, "application/json", line(body));
  }

  public static AdminAnswer text(String body) {
    return of(200, "text/plain; charset=utf-8", body.getBytes(UTF_8));
  }

  public static AdminAnswer problem(int status, String detail) {
    return problem(status, detail, new Outline());
  }

  /** A problem with more members, to which the usual three are added. */
  public static AdminAnswer problem(int status, String detail, Outline members) {
    members
        .with("title", HttpResponseStatus.valueOf(status).reasonPhrase())
        .with("status", status)
        .with("detail", detail);
    return of(status, Problem.MEDIA_TYPE, line(members));
  }

  /** The same with this header, whose value must be valid and never a caller's own text. */
  public AdminAnswer with(String name, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(name, value);
    return new AdminAnswer(answer, more);
  }

  void send(CallerStream caller) {
    HeadWriter head = answer.start(caller);
    headers.forEach((name, value) -> head.add(AsciiString.of(name), value));
    answer.finish(head, caller);
  }

  private static byte[] line(Outline body) {
    return (body.json() + "\n").getBytes(UTF_8);
  }
}
