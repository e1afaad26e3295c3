package dev.weir.gateway.bodykey;

import dev.weir.request.Latin1Text;
import java.math.BigDecimal;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Reads a body as the most lenient of JSON parsers would. */
final class JsonFieldParser {
  private static final double EXACT_DOUBLES = 0x1p53;

  /** No integer field holds more, and writing out the digits of many a 1e308 is slow. */
  private static final double PAST_64_BITS = 1e20;

  private static final JsonFactory JSON = lenient();

  private final JsonParser parser;
  private final ParsedBodyFieldValues found;

  private JsonFieldParser(JsonParser parser, ParsedBodyFieldValues found) {
    this.parser = parser;
    this.found = found;
  }

  private static JsonFactory lenient() {
    var builder = JsonFactory.builder();
    for (JsonReadFeature leniency : JsonReadFeature.values()) {
      builder.enable(leniency);
    }
    return builder.disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES).build();
  }

  /** Junk around the documents is ignored. Junk within one may hide a field, so casts doubt. */
  static void read(String text, ParsedBodyFieldValues found) {
    boolean within = false;
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), text)) {
      JsonFieldParser fields = new JsonFieldParser(parser, found);
      for (int read = 0;
          parser.nextToken() != null && parser.currentToken().isStructStart();
          read++) {
        within = read == 0;
        fields.readValue(found.wanted, 0);
        within = false;
      }
    } catch (JacksonException | NumberFormatException e) {
      if (within) {
        found.doubtAll();
      }
    }
  }

  /**
   * Reads the value that starts here, to which the first {@code depth} steps of each field lead.
   */
  private void readValue(List<BodyKeyField> fields, int depth) {
    JsonToken start = parser.currentToken();
    for (BodyKeyField field : fields) {
      if (start.isScalarValue() && field.steps().size() <= depth) {
        found.add(field, scalar());
      } else if (start == JsonToken.START_OBJECT && field.steps().size() <= depth) {
        // Such as {"$regex": "^al"}, of which there are any number for one account.
        found.doubt(field);
      }
    }
    if (fields.isEmpty()) {
      parser.skipChildren();
    } else if (start.isStructStart()) {
      for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
        String step = Integer.toString(index);
        if (start == JsonToken.START_OBJECT) {
          step = Latin1Text.fold(parser.currentName());
          parser.nextToken();
        }
        readValue(through(fields, depth, step), depth + 1);
      }
    }
  }

  /** A list in a field's place gives it each of its items. */
  private static List<BodyKeyField> through(List<BodyKeyField> fields, int depth, String step) {
    return fields.stream()
        .filter(field -> field.steps().size() <= depth || field.steps().get(depth).equals(step))
        .toList();
  }

  private String scalar() {
    return switch (parser.currentToken()) {
      case VALUE_NULL -> "";
      case VALUE_NUMBER_INT -> parser.getBigIntegerValue().toString();
      case VALUE_NUMBER_FLOAT -> wholePart();
      default -> parser.getString();
    };
  }

  /** Bound to an integer, 7.0, 0.7e1 and often 7.1 are all 7. */
  private String wholePart() {
    String text = parser.getString();
    double value = Double.parseDouble(text);
    return Math.abs(value) >= EXACT_DOUBLES && Math.abs(value) < PAST_64_BITS
        ? new BigDecimal(text).toBigInteger().toString()
        : Long.toString((long) value);
  }
}
