package dev.weir.answer;

import dev.weir.policy.Reply;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A {@code respond}, a {@code refusal} or one of Weir's own answers, compiled. */
public final class Wording {
  /** The answer to a request that is over a limit, where the policy gives no other. */
  public static final Wording OVER_LIMIT = tooManyRequests("");

  public static final Wording MISSING_KEY =
      tooManyRequests("\"detail\":\"The request lacks the key that a limit counts by.\",");

  public record Field(String name, Template value) {}

  private final int status;
  private final @Nullable String type;
  private final List<Field> fields;
  private final Template body;

  private Wording(Reply reply, String jsonType, BiFunction<String, Boolean, Template> templates) {
    status = reply.status();
    fields =
        reply.headers().entrySet().stream()
            .map(line -> new Field(line.getKey(), templates.apply(line.getValue(), false)))
            .toList();
    String json = reply.json();
    String text = json != null ? json : reply.text();
    body = templates.apply(text == null ? "" : text, json != null);
    type =
        text == null
                || fields.stream().anyMatch(field -> field.name.equalsIgnoreCase("Content-Type"))
            ? null
            : json != null ? jsonType : "text/plain; charset=utf-8";
  }

  public static Wording fixed(Reply reply) {
    return new Wording(reply, "application/json", (text, json) -> Template.literal(text));
  }

  public static Wording of(Refusal refusal) {
    return problem(refusal, Map.of());
  }

  /** One that has no body of its own says why nothing is served. */
  public static Wording maintenance(Reply reply) {
    return reply.json() != null || reply.text() != null || reply.status() != 503
        ? fixed(reply)
        : problem(Refusal.MAINTENANCE, reply.headers());
  }

  public static Wording refusal(Reply reply) {
    return new Wording(reply, "application/json", Template::parse);
  }

  private static Wording problem(Refusal refusal, Map<String, String> headers) {
    Reply reply = new Reply(refusal.status(), headers, refusal.body(), null);
    return new Wording(reply, Refusal.MEDIA_TYPE, (text, json) -> Template.literal(text));
  }

  private static Wording tooManyRequests(String detail) {
    String json =
        "{\"title\":\"Too Many Requests\",\"status\":429,"
            + detail
            + "\"violated-policies\":\"{violated-policies}\",\"limit\":\"{limit}\","
            + "\"remaining\":\"{remaining}\",\"retry_after\":\"{retry_after}\","
            + "\"algorithm\":\"{algorithm}\"}";
    return new Wording(new Reply(429, Map.of(), json, null), Refusal.MEDIA_TYPE, Template::parse);
  }

  public int status() {
    return status;
  }

  /** Null if there is no body, or if one of the {@link #fields} gives the type. */
  public @Nullable String type() {
    return type;
  }

  /** What the policy gives, each in place of Weir's own field of that name. */
  public List<Field> fields() {
    return fields;
  }

  public Template body() {
    return body;
  }
}
