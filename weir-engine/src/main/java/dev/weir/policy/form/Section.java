package dev.weir.policy.form;

import dev.weir.policy.yaml.Node;
import dev.weir.policy.yaml.SecretKeys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A fixed set of keys, such as a route's. Reading one always gives {@link Values}, however bad. */
public final class Section extends Type<Values> {
  private final String id;
  private final String noun;
  private final String doc;
  private final Map<String, Field<?>> fields = new LinkedHashMap<>();

  /**
   * Describes a section.
   *
   * @param id its heading in the reference and its name in the schema
   * @param noun how a message names it, such as "a route"
   * @param doc whole sentences of Markdown
   */
  public Section(String id, String noun, String doc, List<Field<?>> fields) {
    this.id = id;
    this.noun = noun;
    this.doc = doc;
    for (Field<?> field : fields) {
      this.fields.put(field.name(), field);
    }
  }

  @Override
  public Values read(Slot slot) {
    Values values = new Values(slot);
    if (slot.node() instanceof Node.Mapping mapping) {
      for (Node.Entry entry : mapping.entries()) {
        readKey(slot.entry(entry), values);
      }
    } else if (!(slot.node() instanceof Node.Empty)) {
      mismatch(slot, someKeys());
      fields.values().forEach(values::doubt);
    }
    for (Field<?> field : fields.values()) {
      if (field.isRequired() && values.lacks(field)) {
        slot.error("needs '" + field.name() + "'");
        values.doubt(field);
      }
    }
    return values;
  }

  private void readKey(Slot slot, Values values) {
    Field<?> field = fields.get(slot.key());
    if (field == null) {
      values.noteStrayKey();
      Field<?> meant = StrayKeys.report(slot, this);
      if (meant != null) {
        values.doubt(meant);
      }
    } else {
      values.put(field, slot, field.type().read(slot));
    }
  }

  private String someKeys() {
    return "keys, such as '" + fields.keySet().iterator().next() + ": ...'";
  }

  /** This section, or {@code true} for its defaults, or {@code false} for none. */
  public Type<Values> orSwitch() {
    return new Switch(this, someKeys());
  }

  /** This section, or the value of its first key on its own. */
  public Type<Values> orFirstValue() {
    return alone(fields.values().iterator().next()).or(this);
  }

  private static <T> Type<Values> alone(Field<T> field) {
    return new Wrapper<T, Values>(field.type()) {
      @Override
      public Values read(Slot slot) {
        Values values = new Values(slot);
        values.put(field, slot, inner.read(slot));
        return values;
      }
    };
  }

  /** Whether a value looks meant for this section. */
  boolean couldBe(Node node) {
    if (node instanceof Node.Mapping mapping) {
      return mapping.entries().isEmpty()
          || mapping.entries().stream().anyMatch(entry -> fields.containsKey(entry.key().text()));
    }
    return node instanceof Node.Empty || node instanceof Node.Broken;
  }

  /** Whether a slip of indentation or order can make a secret one of its keys, or its name. */
  boolean isNearSecrets() {
    return id.equals("clients") || SecretKeys.NAMES.stream().anyMatch(fields::containsKey);
  }

  /** This section and each one within it, once, in the order of their keys. */
  List<Section> withNested() {
    List<Section> sections = new ArrayList<>();
    collect(this, sections);
    return sections;
  }

  private static void collect(Type<?> type, List<Section> sections) {
    if (type instanceof Section section) {
      if (sections.contains(section)) {
        return;
      }
      sections.add(section);
    }
    for (Type<?> part : type.parts()) {
      collect(part, sections);
    }
  }

  String id() {
    return id;
  }

  String noun() {
    return noun;
  }

  String doc() {
    return doc;
  }

  Collection<Field<?>> fields() {
    return fields.values();
  }

  @Nullable Field<?> field(String name) {
    return fields.get(name);
  }

  @Override
  protected Map<String, Object> schema() {
    return Schema.of("$ref", "#/$defs/" + slug());
  }

  @Override
  protected String words() {
    return "[" + id + " keys](#" + slug() + ")";
  }

  @Override
  protected List<Type<?>> parts() {
    return fields.values().stream().<Type<?>>map(Field::type).toList();
  }

  String slug() {
    return id.replace(' ', '-');
  }
}
