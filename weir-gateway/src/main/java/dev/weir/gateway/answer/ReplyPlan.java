package dev.weir.gateway.answer;

import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.FilteredHead;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.gateway.stream.Problem;
import dev.weir.policy.Reply;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A {@code respond} or a {@code refusal}, ready to be sent. */
public final class ReplyPlan {
  /** The answer to a request that is over a limit, where the policy gives no other. */
  public static final ReplyPlan OVER_LIMIT = tooManyRequests("");

  public static final ReplyPlan MISSING_KEY =
      tooManyRequests("\"detail\":\"The request lacks the key that a limit counts by.\",");

  private record Field(AsciiString name, Template value) {}

  private final HttpResponseStatus status;
  private final @Nullable AsciiString type;
  private final Field[] fields;
  private final Template body;

  private ReplyPlan(Reply reply, String jsonType, BiFunction<String, Boolean, Template> templates) {
    status = HttpResponseStatus.valueOf(reply.status());
    fields =
        reply.headers().entrySet().stream()
            .map(
                line ->
                    new Field(
                        AsciiString.of(line.getKey()), templates.apply(line.getValue(), false)))
            .toArray(Field[]::new);
    String json = reply.json();
    String text = json != null ? json : reply.text();
    body = templates.apply(text == null ? "" : text, json != null);
    type =
        text == null || sets(Names.CONTENT_TYPE)
            ? null
            : AsciiString.of(json != null ? jsonType : "text/plain; charset=utf-8");
  }

  public static ReplyPlan fixed(Reply reply) {
    return new ReplyPlan(reply, "application/json", (text, json) -> Template.literal(text));
  }

  /** One that has no body of its own says why nothing is served. */
  public static ReplyPlan maintenance(Reply reply) {
    if (reply.json() != null || reply.text() != null || reply.status() != 503) {
      return fixed(reply);
    }
    String json = Problem.MAINTENANCE.answer().body().toString();
    return new ReplyPlan(
        new Reply(503, reply.headers(), json, null), Problem.MEDIA_TYPE, Template::parse);
  }

  public static ReplyPlan refusal(Reply reply) {
    return new ReplyPlan(reply, "application/json", Template::parse);
  }

  private static ReplyPlan tooManyRequests(String detail) {
    String json =
        "{\"title\":\"Too Many Requests\",\"status\":429,"
            + detail
            + "\"violated-policies\":\"{violated-policies}\",\"limit\":\"{limit}\","
            + "\"remaining\":\"{remaining}\",\"retry_after\":\"{retry_after}\","
            + "\"algorithm\":\"{algorithm}\"}";
    return new ReplyPlan(new Reply(429, Map.of(), json, null), Problem.MEDIA_TYPE, Template::parse);
  }

  public int status() {
    return status.code();
  }

  public Answer answer(Ticket ticket, LimitNames names, Loop loop) {
    return new Answer(status, type, body.render(ticket, names, loop.bodyScratch()));
  }

  public void writeFields(Ticket ticket, LimitNames names, Loop loop, HeadWriter head) {
    for (Field field : fields) {
      head.add(field.name, field.value.render(ticket, names, loop.valueScratch()));
    }
  }

  /** Whether the policy gives this field, which then stands in place of Weir's own. */
  private boolean sets(AsciiString name) {
    for (Field field : fields) {
      if (Names.same(name, field.name)) {
        return true;
      }
    }
    return false;
  }

  /** A writer that leaves out the fields that the policy gives. */
  public HeadWriter without(HeadWriter head) {
    return fields.length == 0 ? head : new FilteredHead(head, this::sets);
  }
}
