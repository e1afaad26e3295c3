package dev.weir.response;

import dev.weir.engine.admission.RefusalReason;
import dev.weir.policy.FixedResponse;
import dev.weir.template.HeaderValueTemplate;
import dev.weir.template.Placeholder;
import dev.weir.template.RedirectTemplate;
import dev.weir.template.TextTemplate;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A {@code respond}, a {@code refusal} or one of Weir's own responses, compiled. */
public final class ResponseTemplate {

  public record HeaderTemplate(String name, HeaderValueTemplate value) {}

  private final int status;
  private final @Nullable String type;
  private final List<HeaderTemplate> headerTemplates;
  private final TextTemplate body;

  private ResponseTemplate(
      FixedResponse response,
      String jsonType,
      Predicate<Placeholder.PlaceholderKind> inBody,
      boolean isRefusal) {
    status = response.status();
    RedirectTemplate redirect = response.redirect();
    headerTemplates =
        redirect != null
            ? List.of(new HeaderTemplate("Location", redirect))
            : response.headers().entrySet().stream()
                .map(
                    line ->
                        new HeaderTemplate(
                            line.getKey(),
                            TextTemplate.parse(
                                line.getValue(), false, kind -> isRefusal || !kind.isOfRefusal())))
                .toList();
    String json = response.json();
    String text = json != null ? json : response.text();
    FixedResponse.BodyFile file = response.file();
    body =
        file != null
            ? TextTemplate.literal(file.bytes())
            : TextTemplate.parse(text == null ? "" : text, json != null, inBody);
    type =
        !response.hasBody()
                || headerTemplates.stream()
                    .anyMatch(field -> field.name.equalsIgnoreCase("Content-Type"))
            ? null
            : file != null
                ? file.contentType()
                : json != null ? jsonType : "text/plain; charset=utf-8";
  }

  public static ResponseTemplate fixed(FixedResponse response) {
    return new ResponseTemplate(response, "application/json", kind -> false, false);
  }

  /** The response to a refusal for which the policy gives no other. */
  static ResponseTemplate standard(RefusalReason reason) {
    return switch (reason) {
      case OVER_LIMIT -> tooManyRequests("");
      case MISSING_KEY ->
          tooManyRequests("\"detail\":\"The request lacks the key that a limit counts by.\",");
      case UNAUTHENTICATED -> problem(StandardRefusal.UNAUTHENTICATED, Map.of());
      case FORBIDDEN -> problem(StandardRefusal.FORBIDDEN, Map.of());
      case BAD_TARGET -> problem(StandardRefusal.BAD_TARGET, Map.of());
      case STORE_UNAVAILABLE -> problem(StandardRefusal.STORE_UNAVAILABLE, Map.of());
      case TOKENS_BUSY -> problem(StandardRefusal.TOKENS_BUSY, Map.of());
      case BREAKER_OPEN -> problem(StandardRefusal.BREAKER_OPEN, Map.of());
      case ROUTE_OFF -> problem(StandardRefusal.ROUTE_OFF, Map.of());
      case SHED -> problem(StandardRefusal.SHED, Map.of());
      case MAINTENANCE -> problem(StandardRefusal.MAINTENANCE, Map.of());
    };
  }

  /** One that has no body of its own says why nothing is served. */
  static ResponseTemplate maintenance(FixedResponse response) {
    return response.hasBody() || response.status() != 503
        ? fixed(response)
        : problem(StandardRefusal.MAINTENANCE, response.headers());
  }

  static ResponseTemplate refusal(FixedResponse response) {
    return new ResponseTemplate(
        response, "application/json", Placeholder.PlaceholderKind::fitsRefusalBody, true);
  }

  private static ResponseTemplate problem(StandardRefusal refusal, Map<String, String> headers) {
    FixedResponse response =
        new FixedResponse(
            refusal.status(),
            headers,
            StandardRefusal.withRequestId(refusal.body(), "{request_id}"),
            null);
    return new ResponseTemplate(
        response, StandardRefusal.MEDIA_TYPE, Placeholder.PlaceholderKind::fitsRefusalBody, false);
  }

  private static ResponseTemplate tooManyRequests(String detail) {
    String json =
        "{\"title\":\"Too Many Requests\",\"status\":429,"
            + detail
            + "\"violated-policies\":\"{violated-policies}\",\"limit\":\"{limit}\","
            + "\"remaining\":\"{remaining}\",\"retry_after\":\"{retry_after}\","
            + "\"algorithm\":\"{algorithm}\",\"request_id\":\"{request_id}\"}";
    return new ResponseTemplate(
        new FixedResponse(429, Map.of(), json, null),
        StandardRefusal.MEDIA_TYPE,
        Placeholder.PlaceholderKind::fitsRefusalBody,
        true);
  }

  public int status() {
    return status;
  }

  /** Null if there is no body, or if one of the {@link #headerTemplates} gives the type. */
  public @Nullable String type() {
    return type;
  }

  /** What the policy gives, each in place of Weir's own header of that name. */
  public List<HeaderTemplate> headerTemplates() {
    return headerTemplates;
  }

  public TextTemplate body() {
    return body;
  }
}
