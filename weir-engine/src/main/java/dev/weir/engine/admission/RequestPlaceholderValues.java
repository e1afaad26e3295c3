package dev.weir.engine.admission;

import dev.weir.identity.HeaderQueryOrCookieReader;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.HostNormalizer;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestView;
import dev.weir.template.Placeholder;
import java.net.URI;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the values of placeholders from a request. */
final class RequestPlaceholderValues {
  private RequestPlaceholderValues() {}

  static @Nullable String of(RequestContext context, Placeholder placeholder) {
    RequestView request = context.request();
    return switch (placeholder.kind()) {
      case IP -> context.address().toString();
      case SCHEME -> context.origin().scheme();
      case HOST -> unlessEmpty(HostNormalizer.normalize(request.host()));
      case METHOD -> request.method();
      case REQUEST_ID -> context.requestId();
      default -> context.keyInputs() == null ? null : ofReadable(context, placeholder);
    };
  }

  private static @Nullable String ofReadable(RequestContext context, Placeholder placeholder) {
    String name = placeholder.name();
    return switch (placeholder.kind()) {
      case URI -> context.request().target();
      case PATH -> {
        String target = context.target().forwarded();
        int query = target.indexOf('?');
        yield query < 0 ? target : target.substring(0, query);
      }
      case CLIENT -> bytes(context.client().name());
      case PLAN -> bytes(context.client().plan());
      case CLAIM -> bytes(context.claims().get(name));
      case HEADER ->
          name.equals("host")
              ? unlessEmpty(Objects.toString(context.request().host(), ""))
              : field(context, RequestAttribute.AttributeKind.HEADER, name);
      case COOKIE -> field(context, RequestAttribute.AttributeKind.COOKIE, name);
      case QUERY -> bytes(field(context, RequestAttribute.AttributeKind.QUERY, name));
      case PARAM -> {
        String sent = context.paramAsSent(name);
        yield sent == null ? null : unlessEmpty(Latin1Text.unescape(sent));
      }
      default -> null;
    };
  }

  private static @Nullable String field(
      RequestContext context, RequestAttribute.AttributeKind kind, String name) {
    return HeaderQueryOrCookieReader.soleValue(
        new RequestAttribute(kind, name), context.request(), context.target());
  }

  private static @Nullable String bytes(@Nullable String text) {
    return text == null ? null : Latin1Text.toBytes(text);
  }

  private static @Nullable String unlessEmpty(String value) {
    return value.isEmpty() ? null : value;
  }
}
