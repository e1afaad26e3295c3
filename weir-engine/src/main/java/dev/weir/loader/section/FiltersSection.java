package dev.weir.loader.section;

import dev.weir.limit.Rate;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Setting;
import dev.weir.plugin.Settings;
import dev.weir.plugin.UpstreamRef;
import dev.weir.policy.PluginFilterSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code filters} of each level, whose keys the installed plugins describe. */
final class FiltersSection {
  /** A filter's entry as it was read. It is off if the policy says {@code false}. */
  record FilterEntry(FilterFactory factory, List<SettingKey<?>> keys, SectionValues values) {}

  static final SettingKey<Map<String, FilterEntry>> FILTERS =
      SettingKey.of(
              "filters",
              new FiltersType(),
              "The plugins' filters to run, in order, after those of the levels above. A filter that is named again takes the nearer settings, and `false` turns it off.")
          .orEmpty()
          .mistakenFor("plugins", "middlewares");

  private FiltersSection() {}

  /** The filters that are on, given the levels from the top down. */
  static List<PluginFilterSettings> filters(UpstreamResolver upstreams, SectionValues... levels) {
    Map<String, FilterEntry> merged = new LinkedHashMap<>();
    for (SectionValues level : levels) {
      merged.putAll(level.get(FILTERS, Map.of()));
    }
    return merged.values().stream()
        .filter(written -> written.values.isOn())
        .map(written -> filter(written, upstreams))
        .toList();
  }

  private static PluginFilterSettings filter(FilterEntry written, UpstreamResolver upstreams) {
    Map<String, Object> values = new HashMap<>();
    List<String> referred = new ArrayList<>();
    for (int i = 0; i < written.keys.size(); i++) {
      SettingKey<?> key = written.keys.get(i);
      Setting<?> setting = written.factory.settings().get(i);
      Object read = key.fallback() == null ? written.values.find(key) : written.values.get(key);
      if (read == null && key.isRequired() && written.values.lacks(key)) {
        written.values.slot().error("needs '" + key.name() + "'");
      }
      List<Object> items = new ArrayList<>();
      for (Object item : read instanceof List<?> list ? list : Stream.ofNullable(read).toList()) {
        Object value = resolve(setting, (ValueWithPosition<?>) item, upstreams);
        if (value instanceof UpstreamRef upstream) {
          referred.add(upstream.name());
        }
        Optional.ofNullable(value).ifPresent(items::add);
      }
      if (setting.isList() || !items.isEmpty()) {
        values.put(key.name(), setting.isList() ? List.copyOf(items) : items.get(0));
      }
    }
    return new PluginFilterSettings(written.factory, new Settings(values), List.copyOf(referred));
  }

  /** The value as its kind has it, once the plugin's own check has passed; null after an error. */
  private static @Nullable Object resolve(
      Setting<?> setting, ValueWithPosition<?> item, UpstreamResolver upstreams) {
    SettingValue slot = item.slot();
    Object value =
        setting.kind() == Setting.Kind.UPSTREAM
            ? upstreams.resolveWithPath(new ValueWithPosition<>((String) item.value(), slot))
            : item.value();
    try {
      return value == null || setting.converter().apply(value) == null ? null : value;
    } catch (RuntimeException e) {
      boolean hidden = slot.isExpanded() || setting.kind() == Setting.Kind.SECRET;
      slot.error(hidden || e.getMessage() == null ? "the filter cannot use this" : e.getMessage());
      return null;
    }
  }

  private static SettingKey<?> key(Setting<?> setting) {
    SettingType<?> one =
        (switch (setting.kind()) {
              case TEXT, SECRET -> ScalarSettingType.TEXT;
              case NUMBER -> NumberTypes.count(0, Rate.MAX_COUNT);
              case FLAG -> ScalarSettingType.BOOLEAN;
              case DURATION -> DurationTypes.OR_ZERO;
              case UPSTREAM -> TrafficSplitSection.ONE.then(ValueWithPosition::value);
            })
            .located();
    SettingKey<?> key =
        setting.isList()
            ? SettingKey.of(setting.name(), one.zeroOrMore(), setting.doc()).orEmpty()
            : SettingKey.of(setting.name(), one, setting.doc());
    if (setting.defaultText() != null) {
      return key.orElse(setting.defaultText());
    }
    return setting.isRequired() ? key.required() : key;
  }

  private static SectionSettingType section(FilterFactory factory, List<SettingKey<?>> keys) {
    String name = factory.name();
    return new SectionSettingType(
        name + " filter", "the filter '" + name + "'", factory.description(), keys);
  }

  private static List<SettingKey<?>> keys(FilterFactory factory) {
    return factory.settings().stream().<SettingKey<?>>map(FiltersSection::key).toList();
  }

  /** Settings under the name of each installed filter. */
  private static final class FiltersType extends SettingType<Map<String, FilterEntry>> {
    @Override
    public @Nullable Map<String, FilterEntry> read(SettingValue slot) {
      if (slot.node() instanceof YamlNode.Empty) {
        return Map.of();
      }
      if (!(slot.node() instanceof YamlNode.Mapping mapping)) {
        mismatch(slot, "filters by name, such as 'my-filter: {}'");
        return null;
      }
      Map<String, FilterFactory> installed = InstalledFilters.byName();
      Map<String, FilterEntry> filters = new LinkedHashMap<>();
      for (YamlNode.MappingEntry entry : mapping.entries()) {
        String name = entry.key().text();
        FilterFactory factory = installed.get(name);
        SettingValue settings = slot.entry(entry);
        if (factory == null) {
          reportUnknown(settings, name, installed.keySet());
          continue;
        }
        List<SettingKey<?>> keys = keys(factory);
        SectionSettingType section = section(factory, keys);
        SectionValues values =
            entry.value() instanceof YamlNode.Empty
                ? section.read(settings)
                : section.orSwitch().read(settings);
        if (values != null) {
          filters.put(name, new FilterEntry(factory, keys, values));
        }
      }
      return filters;
    }

    /** The machines that a remote policy is for may have plugins that this one lacks. */
    private static void reportUnknown(SettingValue slot, String name, Set<String> installed) {
      String cause =
          "no plugin has the filter '"
              + name
              + "'"
              + (installed.isEmpty()
                  ? "; load its jar with --plugins DIR"
                  : SpellingSuggester.among(name, installed));
      if (slot.isLocal()) {
        slot.keyError(cause);
      } else {
        slot.keyWarn(cause);
      }
    }

    private static Map<String, SettingType<?>> installedTypes() {
      Map<String, SettingType<?>> types = new LinkedHashMap<>();
      InstalledFilters.byName()
          .forEach((name, factory) -> types.put(name, section(factory, keys(factory)).orSwitch()));
      return types;
    }

    @Override
    protected Map<String, Object> schema() {
      return JsonSchemaBuilder.withProperties(installedTypes());
    }

    @Override
    protected String words() {
      return "by name: `true`, `false` or the filter's own keys";
    }

    @Override
    protected List<SettingType<?>> parts() {
      return List.copyOf(installedTypes().values());
    }
  }
}
