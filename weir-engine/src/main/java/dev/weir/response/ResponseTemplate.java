package dev.weir.response;

import dev.weir.policy.FixedResponse;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A {@code respond}, a {@code refusal} or one of Weir's own answers, compiled. */
public final class ResponseTemplate {
  /** The answer to a request that is over a limit, where the policy gives no other. */
  public static final ResponseTemplate OVER_LIMIT = tooManyRequests("");

  public static final ResponseTemplate MISSING_KEY =
      tooManyRequests("\"detail\":\"The request lacks the key that a limit counts by.\",");

  public record Field(String name, RefusalTemplate value) {}

  private final int status;
  private final @Nullable String type;
  private final List<Field> fields;
  private final RefusalTemplate body;

  private ResponseTemplate(
      FixedResponse reply,
      String jsonType,
      BiFunction<String, Boolean, RefusalTemplate> templates) {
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

  public static ResponseTemplate fixed(FixedResponse reply) {
    return new ResponseTemplate(
        reply, "application/json", (text, json) -> RefusalTemplate.literal(text));
  }

  public static ResponseTemplate of(StandardRefusal refusal) {
    return problem(refusal, Map.of());
  }

  /** One that has no body of its own says why nothing is served. */
  public static ResponseTemplate maintenance(FixedResponse reply) {
    return reply.json() != null || reply.text() != null || reply.status() != 503
        ? fixed(reply)
        : problem(StandardRefusal.MAINTENANCE, reply.headers());
  }

  public static ResponseTemplate refusal(FixedResponse reply) {
    return new ResponseTemplate(reply, "application/json", RefusalTemplate::parse);
  }

  private static ResponseTemplate problem(StandardRefusal refusal, Map<String, String> headers) {
    FixedResponse reply = new FixedResponse(refusal.status(), headers, refusal.body(), null);
    return new ResponseTemplate(
        reply, StandardRefusal.MEDIA_TYPE, (text, json) -> RefusalTemplate.literal(text));
  }

  private static ResponseTemplate tooManyRequests(String detail) {
    String json =
        "{\"title\":\"Too Many Requests\",\"status\":429,"
            + detail
            + "\"violated-policies\":\"{violated-policies}\",\"limit\":\"{limit}\","
            + "\"remaining\":\"{remaining}\",\"retry_after\":\"{retry_after}\","
            + "\"algorithm\":\"{algorithm}\"}";
    return new ResponseTemplate(
        new FixedResponse(429, Map.of(), json, null),
        StandardRefusal.MEDIA_TYPE,
        RefusalTemplate::parse);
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

  public RefusalTemplate body() {
    return body;
  }
}
