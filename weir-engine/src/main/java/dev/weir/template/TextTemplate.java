package dev.weir.template;

import dev.weir.request.Latin1Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Text that is split at its placeholders once, when a policy loads. Other braces stay text. The
 * text is held as it is sent, with one char for each byte.
 */
public final class TextTemplate implements HeaderValueTemplate {
  private static final Pattern IN_TEXT =
      Pattern.compile("\\{(?<inner>" + Placeholder.SYNTAX + ")}");

  /** A lone placeholder is a whole string value: not a key, and not a quotation inside a string. */
  private static final Pattern IN_JSON =
      Pattern.compile(
          "(?<![^:,\\[])\"\\{(?<lone>" + Placeholder.SYNTAX + ")}\"(?!:)|" + IN_TEXT.pattern());

  /** Fixed text, then a value, which is JSON of its own type if {@code typed}. */
  public record TemplatePart(String before, Placeholder placeholder, boolean typed) {}

  private final List<TemplatePart> parts;
  private final String tail;
  private final boolean json;

  private TextTemplate(List<TemplatePart> parts, String tail, boolean json) {
    this.parts = parts;
    this.tail = tail;
    this.json = json;
  }

  /** Bytes that are sent as they are, braces and all. */
  public static TextTemplate literal(String bytes) {
    return new TextTemplate(List.of(), bytes, false);
  }

  /** Text that may have any of a request's placeholders. */
  public static TextTemplate ofRequest(String text) {
    return parse(text, false, kind -> !kind.isOfRefusal());
  }

  /** Text or compact JSON, in which only the {@code allowed} placeholders are replaced. */
  public static TextTemplate parse(
      String text, boolean json, Predicate<Placeholder.PlaceholderKind> allowed) {
    List<TemplatePart> parts = new ArrayList<>();
    Matcher found = (json ? IN_JSON : IN_TEXT).matcher(text);
    int end = 0;
    while (found.find()) {
      boolean typed = found.group("inner") == null;
      Placeholder placeholder = Placeholder.parse(found.group(typed ? "lone" : "inner"));
      if (placeholder != null && allowed.test(placeholder.kind())) {
        parts.add(
            new TemplatePart(
                Latin1Text.toBytes(text.substring(end, found.start())), placeholder, typed));
        end = found.end();
      }
    }
    return new TextTemplate(List.copyOf(parts), Latin1Text.toBytes(text.substring(end)), json);
  }

  public List<TemplatePart> parts() {
    return parts;
  }

  /** The text after the last placeholder, which is all of it if there is none. */
  public String tail() {
    return tail;
  }

  public boolean isJson() {
    return json;
  }

  public boolean isLiteral() {
    return parts.isEmpty();
  }

  /** The text as a header's value; null if a value is absent or holds a control character. */
  @Override
  public @Nullable String headerValue(PlaceholderValues values) {
    if (parts.isEmpty()) {
      return tail;
    }
    StringBuilder text = new StringBuilder();
    for (TemplatePart part : parts) {
      String value = values.valueOf(part.placeholder);
      if (value == null || !fitsHeader(value)) {
        return null;
      }
      text.append(part.before).append(value);
    }
    return text.append(tail).toString().trim();
  }

  /** A space at either end would be lost on the way, and make one name of two. */
  private static boolean fitsHeader(String value) {
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c < ' ' || c == 0x7f || c > 0xff) {
        return false;
      }
    }
    return !value.startsWith(" ") && !value.endsWith(" ");
  }
}
