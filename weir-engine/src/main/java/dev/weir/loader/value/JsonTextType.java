package dev.weir.loader.value;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.yaml.YamlNode;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/** Any value, as compact JSON. Text from the environment is always a string. */
public final class JsonTextType extends SettingType<String> {
  public static final JsonTextType ANY = new JsonTextType();

  private static final Set<String> BOOLEANS =
      Set.of("true", "True", "TRUE", "false", "False", "FALSE");
  private static final String JSON_NUMBER = "-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?";
  private static final String YAML_NUMBER =
      "[-+]?(\\.[0-9]+|[0-9]++(\\.[0-9]*)?)([eE][-+]?[0-9]+)?|0x[0-9a-fA-F]+|0o[0-7]+";

  private JsonTextType() {}

  @Override
  public @Nullable String read(SettingValue slot) {
    if (slot.node() instanceof YamlNode.Scalar text
        && text.text().matches("(?s)\\s*(\\{\\s*[\"}]|\\[\\s*[\"{\\d\\]]).*")) {
      slot.error("this would be sent as one JSON string; write it without the outer quotes");
      return null;
    }
    StringBuilder json = new StringBuilder();
    write(slot, false, json);
    StringBuilder written = new StringBuilder();
    write(slot, true, written);
    slot.references().hide(json.toString(), written.toString());
    return json.toString();
  }

  private static void write(SettingValue slot, boolean asWritten, StringBuilder json) {
    String comma = "";
    if (slot.node() instanceof YamlNode.Mapping mapping) {
      json.append('{');
      for (YamlNode.MappingEntry entry : mapping.entries()) {
        quote(entry.key().text(), json.append(comma));
        write(slot.entry(entry), asWritten, json.append(':'));
        comma = ",";
      }
      json.append('}');
    } else if (slot.node() instanceof YamlNode.Sequence list) {
      json.append('[');
      for (YamlNode item : list.items()) {
        write(slot.item(item), asWritten, json.append(comma));
        comma = ",";
      }
      json.append(']');
    } else if (slot.node() instanceof YamlNode.Scalar scalar) {
      writeScalar(slot, scalar, asWritten ? scalar.written() : scalar.text(), json);
    } else {
      json.append("null");
    }
  }

  private static void writeScalar(
      SettingValue slot, YamlNode.Scalar scalar, String text, StringBuilder json) {
    boolean typed = scalar.plain() && !scalar.isExpanded();
    if (typed && BOOLEANS.contains(text)) {
      json.append(text.toLowerCase(Locale.ROOT));
    } else if (typed && text.matches(JSON_NUMBER)) {
      json.append(text);
    } else if (typed && text.matches(YAML_NUMBER)) {
      slot.error(slot.quoted() + " is not a number as JSON writes them; put text in quotes");
    } else {
      quote(text, json);
    }
  }

  private static void quote(String text, StringBuilder json) {
    JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
    json.append('"');
  }

  @Override
  protected Map<String, Object> schema() {
    return JsonSchemaBuilder.of();
  }

  @Override
  protected String words() {
    return "any value";
  }
}
