package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.SecretKeyNames;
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
public final class SectionSettingType extends SettingType<SectionValues> {
  private final String id;
  private final String noun;
  private final String doc;
  private final Map<String, SettingKey<?>> keys = new LinkedHashMap<>();
  private List<SettingKey<?>> alternatives = List.of();

  /**
   * Describes a section.
   *
   * @param id its heading in the reference and its name in the schema
   * @param noun how a message names it, such as "a route"
   * @param doc whole sentences of Markdown
   */
  public SectionSettingType(String id, String noun, String doc, List<SettingKey<?>> keys) {
    this.id = id;
    this.noun = noun;
    this.doc = doc;
    for (SettingKey<?> setting : keys) {
      this.keys.put(setting.name(), setting);
    }
  }

  @Override
  public SectionValues read(SettingValue slot) {
    SectionValues values = new SectionValues(slot);
    if (slot.node() instanceof YamlNode.Mapping mapping) {
      for (YamlNode.MappingEntry entry : mapping.entries()) {
        readKey(slot.entry(entry), values);
      }
    } else if (!(slot.node() instanceof YamlNode.Empty)) {
      mismatch(slot, someKeys());
      keys.values().forEach(values::doubt);
    }
    for (SettingKey<?> setting : keys.values()) {
      if (setting.isRequired() && values.lacks(setting)) {
        slot.error("needs '" + setting.name() + "'");
        values.doubt(setting);
      }
    }
    if (!alternatives.isEmpty() && alternatives.stream().allMatch(values::lacks)) {
      List<String> names = alternatives.stream().map(key -> "'" + key.name() + "'").toList();
      int last = names.size() - 1;
      slot.error("needs " + String.join(", ", names.subList(0, last)) + " or " + names.get(last));
      alternatives.forEach(values::doubt);
    }
    return values;
  }

  /** This section, of which at least one of these keys must be given. */
  public SectionSettingType needingOneOf(List<SettingKey<?>> some) {
    SectionSettingType copy = new SectionSettingType(id, noun, doc, List.copyOf(keys.values()));
    copy.alternatives = some;
    return copy;
  }

  List<SettingKey<?>> alternatives() {
    return alternatives;
  }

  private void readKey(SettingValue slot, SectionValues values) {
    SettingKey<?> setting = keys.get(slot.key());
    if (setting == null) {
      values.noteStrayKey();
      SettingKey<?> meant = UnknownKeyHints.report(slot, this);
      if (meant != null) {
        values.doubt(meant);
      }
    } else {
      values.put(setting, slot, setting.type().read(slot));
    }
  }

  private String someKeys() {
    return keys.isEmpty() ? "{}" : "keys, such as '" + keys.keySet().iterator().next() + ": ...'";
  }

  /** This section, or {@code true} for its defaults, or {@code false} for none. */
  public SettingType<SectionValues> orSwitch() {
    return new SwitchableSectionType(this, someKeys(), List.of());
  }

  /**
   * The same, with a word that also switches it off, and whose meaning is for its owner to read.
   */
  public SettingType<SectionValues> orSwitchOr(String word) {
    return new SwitchableSectionType(this, "'" + word + "' or " + someKeys(), List.of(word));
  }

  /** This section, or the value of its first key on its own. */
  public SettingType<SectionValues> orFirstValue() {
    return alone(keys.values().iterator().next()).or(this);
  }

  private static <T> SettingType<SectionValues> alone(SettingKey<T> setting) {
    return new DelegatingType<T, SectionValues>(setting.type()) {
      @Override
      public SectionValues read(SettingValue slot) {
        SectionValues values = new SectionValues(slot);
        values.put(setting, slot, inner.read(slot));
        return values;
      }
    };
  }

  /** Whether a value looks meant for this section. */
  boolean couldBe(YamlNode node) {
    if (node instanceof YamlNode.Mapping mapping) {
      return mapping.entries().isEmpty()
          || mapping.entries().stream().anyMatch(entry -> keys.containsKey(entry.key().text()));
    }
    return node instanceof YamlNode.Empty || node instanceof YamlNode.Broken;
  }

  /** Whether a slip of indentation or order can make a secret one of its keys, or its name. */
  boolean isNearSecrets() {
    return id.equals("clients") || SecretKeyNames.NAMES.stream().anyMatch(keys::containsKey);
  }

  /** This section and each one within it, once, in the order of their keys. */
  List<SectionSettingType> withNested() {
    List<SectionSettingType> sections = new ArrayList<>();
    collect(this, sections);
    return sections;
  }

  private static void collect(SettingType<?> type, List<SectionSettingType> sections) {
    if (type instanceof SectionSettingType section) {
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

  Collection<SettingKey<?>> keys() {
    return keys.values();
  }

  @Nullable SettingKey<?> setting(String name) {
    return keys.get(name);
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
    return keys.values().stream().<SettingType<?>>map(SettingKey::type).toList();
  }

  String slug() {
    return id.replace(' ', '-');
  }
}
