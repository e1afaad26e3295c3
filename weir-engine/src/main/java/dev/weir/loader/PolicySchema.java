package dev.weir.loader;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.section.TopLevelSection;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.PrettyPrinter;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.DefaultPrettyPrinter;

/**
 * The JSON Schema of a policy, made from the descriptions that the loader reads by. It knows keys
 * and the forms of values; what spans several keys only the loader checks.
 */
public final class PolicySchema {
  private PolicySchema() {}

  /** The schema, in draft 2020-12. */
  public static String json() {
    ObjectWriteContext indented =
        new ObjectWriteContext.Base() {
          @Override
          public PrettyPrinter getPrettyPrinter() {
            return new DefaultPrettyPrinter();
          }
        };
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(indented, text)) {
      write(JsonSchemaBuilder.document("Weir policy", TopLevelSection.SECTION), json);
    }
    return text.toString();
  }

  private static void write(Object value, JsonGenerator json) {
    if (value instanceof Map<?, ?> object) {
      json.writeStartObject();
      object.forEach((name, member) -> write(member, json.writeName(name.toString())));
      json.writeEndObject();
    } else if (value instanceof List<?> array) {
      json.writeStartArray();
      array.forEach(item -> write(item, json));
      json.writeEndArray();
    } else if (value instanceof Number number) {
      json.writeNumber(number.longValue());
    } else if (value instanceof Boolean truth) {
      json.writeBoolean(truth);
    } else {
      json.writeString(value.toString());
    }
  }
}
