package dev.weir.json;

import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * Named values in order, which print as JSON or as indented text, so that the two cannot differ. A
 * value is text, a number, a boolean, another outline, a list of those, or null.
 */
public final class StructuredOutput {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();

  public StructuredOutput with(String name, @Nullable Object value) {
    values.put(name, value);
    return this;
  }

  public String json() {
    return json(this);
  }

  /** Any value that an outline may hold, or a map of them, as compact JSON. */
  public static String json(@Nullable Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      write(value, out);
    }
    return text.toString();
  }

  /** For people: whatever is null or empty is left out, and no value can steer a terminal. */
  public String text() {
    StringJoiner lines = new StringJoiner("\n");
    values.forEach(
        (name, value) -> {
          String label = name.replace('_', ' ') + ":";
          if (value instanceof StructuredOutput
              || (value instanceof List<?> list && !list.isEmpty())) {
            lines.add(label + "\n  " + indented(value));
          } else if (value != null && !(value instanceof List)) {
            lines.add(label + " " + text(value));
          }
        });
    return lines.toString();
  }

  private static String text(Object value) {
    if (value instanceof StructuredOutput outline) {
      return outline.text();
    }
    if (value instanceof List<?> list) {
      return String.join("\n", list.stream().map(item -> "- " + indented(item)).toList());
    }
    if (value instanceof Boolean yes) {
      return yes ? "yes" : "no";
    }
    return UNPRINTABLE
        .matcher(value.toString())
        .replaceAll(c -> Matcher.quoteReplacement("\\u%04x".formatted(c.group().codePointAt(0))));
  }

  private static String indented(Object value) {
    return text(value).replace("\n", "\n  ");
  }

  private static void write(@Nullable Object value, JsonGenerator out) {
    if (value instanceof StructuredOutput outline) {
      write(outline.values, out);
    } else if (value instanceof Map<?, ?> members) {
      out.writeStartObject();
      members.forEach((name, member) -> write(member, out.writeName(String.valueOf(name))));
      out.writeEndObject();
    } else if (value instanceof List<?> list) {
      out.writeStartArray();
      list.forEach(item -> write(item, out));
      out.writeEndArray();
    } else if (value instanceof Number number) {
      out.writeNumber(number.toString());
    } else if (value instanceof Boolean yes) {
      out.writeBoolean(yes);
    } else if (value == null) {
      out.writeNull();
    } else {
      out.writeString(value.toString());
    }
  }
}
