package dev.weir.policy.value;

import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Type;
import dev.weir.policy.yaml.Node;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/** Any value, as compact JSON. Text from the environment is always a string. */
public final class JsonText extends Type<String> {
  public static final JsonText ANY = new JsonText();

  private static final Set<String> BOOLEANS =
      Set.of("true", "True", "TRUE", "false", "False", "FALSE");
  private static final String JSON_NUMBER = "-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?";
  private static final String YAML_NUMBER =
      "[-+]?(\\.[0-9]+|[0-9]++(\\.[0-9]*)?)([eE][-+]?[0-9]+)?|0x[0-9a-fA-F]+|0o[0-7]+";

  private JsonText() {}

  @Override
  public @Nullable String read(Slot slot) {
    if (slot.node() instanceof Node.Scalar text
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

  private static void write(Slot slot, boolean asWritten, StringBuilder json) {
    String comma = "";
    if (slot.node() instanceof Node.Mapping mapping) {
      json.append('{');
      for (Node.Entry entry : mapping.entries()) {
        quote(entry.key().text(), json.append(comma));
        write(slot.entry(entry), asWritten, json.append(':'));
        comma = ",";
      }
      json.append('}');
    } else if (slot.node() instanceof Node.Sequence list) {
      json.append('[');
      for (Node item : list.items()) {
        write(slot.item(item), asWritten, json.append(comma));
        comma = ",";
      }
      json.append(']');
    } else if (slot.node() instanceof Node.Scalar scalar) {
      writeScalar(slot, scalar, asWritten ? scalar.written() : scalar.text(), json);
    } else {
      json.append("null");
    }
  }

  private static void writeScalar(Slot slot, Node.Scalar scalar, String text, StringBuilder json) {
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
    return Schema.of();
  }

  @Override
  protected String words() {
    return "any value";
  }
}
