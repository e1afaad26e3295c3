package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.SecretKeys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fixed set of keys, such as a route's. Reading one always gives {@link SectionValues}, however
 * bad.
 */
public final class Section extends SettingType<SectionValues> {
  private final String id;
  private final String noun;
  private final String doc;
  private final Map<String, SettingKey<?>> fields = new LinkedHashMap<>();

  /**
   * Describes a section.
   *
   * @param id its heading in the reference and its name in the schema
   * @param noun how a message names it, such as "a route"
   * @param doc whole sentences of Markdown
   */
  public Section(String id, String noun, String doc, List<SettingKey<?>> fields) {
    this.id = id;
    this.noun = noun;
    this.doc = doc;
    for (SettingKey<?> field : fields) {
      this.fields.put(field.name(), field);
    }
  }

  @Override
  public SectionValues read(SettingValue slot) {
    SectionValues values = new SectionValues(slot);
    if (slot.node() instanceof YamlNode.Mapping mapping) {
      for (YamlNode.Entry entry : mapping.entries()) {
        readKey(slot.entry(entry), values);
      }
    } else if (!(slot.node() instanceof YamlNode.Empty)) {
      mismatch(slot, someKeys());
      fields.values().forEach(values::doubt);
    }
    for (SettingKey<?> field : fields.values()) {
      if (field.isRequired() && values.lacks(field)) {
        slot.error("needs '" + field.name() + "'");
        values.doubt(field);
      }
    }
    return values;
  }

  private void readKey(SettingValue slot, SectionValues values) {
    SettingKey<?> field = fields.get(slot.key());
    if (field == null) {
      values.noteStrayKey();
      SettingKey<?> meant = UnknownKeyHints.report(slot, this);
      if (meant != null) {
        values.doubt(meant);
      }
    } else {
      values.put(field, slot, field.type().read(slot));
    }
  }

  private String someKeys() {
    return fields.isEmpty()
        ? "{}"
        : "keys, such as '" + fields.keySet().iterator().next() + ": ...'";
  }

  /** This section, or {@code true} for its defaults, or {@code false} for none. */
  public SettingType<SectionValues> orSwitch() {
    return new SwitchType(this, someKeys());
  }

  /** This section, or the value of its first key on its own. */
  public SettingType<SectionValues> orFirstValue() {
    return alone(fields.values().iterator().next()).or(this);
  }

  private static <T> SettingType<SectionValues> alone(SettingKey<T> field) {
    return new Wrapper<T, SectionValues>(field.type()) {
      @Override
      public SectionValues read(SettingValue slot) {
        SectionValues values = new SectionValues(slot);
        values.put(field, slot, inner.read(slot));
        return values;
      }
    };
  }

  /** Whether a value looks meant for this section. */
  boolean couldBe(YamlNode node) {
    if (node instanceof YamlNode.Mapping mapping) {
      return mapping.entries().isEmpty()
          || mapping.entries().stream().anyMatch(entry -> fields.containsKey(entry.key().text()));
    }
    return node instanceof YamlNode.Empty || node instanceof YamlNode.Broken;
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

  private static void collect(SettingType<?> type, List<Section> sections) {
    if (type instanceof Section section) {
      if (sections.contains(section)) {
        return;
      }
      sections.add(section);
    }
    for (SettingType<?> part : type.parts()) {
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

  Collection<SettingKey<?>> fields() {
    return fields.values();
  }

  @Nullable SettingKey<?> field(String name) {
    return fields.get(name);
  }

  @Override
  protected Map<String, Object> schema() {
    return JsonSchemaBuilder.of("$ref", "#/$defs/" + slug());
  }

  @Override
  protected String words() {
    return "[" + id + " keys](#" + slug() + ")";
  }

  @Override
  protected List<SettingType<?>> parts() {
    return fields.values().stream().<SettingType<?>>map(SettingKey::type).toList();
  }

  String slug() {
    return id.replace(' ', '-');
  }
}
