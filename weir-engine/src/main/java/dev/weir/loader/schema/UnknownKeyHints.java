package dev.weir.loader.schema;

import dev.weir.policy.SecretKeyNames;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Explains a key that its section does not have. */
final class UnknownKeyHints {
  private UnknownKeyHints() {}

  /** Reports the key, and gives the key that it probably meant. */
  static @Nullable SettingKey<?> report(SettingValue slot, SectionSettingType section) {
    String key = slot.key();
    List<String> names = new ArrayList<>();
    String meant = null;
    for (SettingKey<?> setting : section.keys()) {
      names.add(setting.name());
      String name = setting.name();
      if (setting.synonyms().contains(key) || name.equals(key + "s") || key.equals(name + "s")) {
        meant = name;
      }
    }
    List<String> homes = homesOf(key, slot.top());
    if (meant == null && !homes.isEmpty()) {
      slot.keyError(
          "'"
              + key
              + "' belongs in "
              + String.join(", or in ", homes)
              + ", not in "
              + section.noun());
      return null;
    }
    meant = meant == null ? SpellingSuggester.closest(key, names) : meant;
    String advice =
        meant == null
            ? "; expected " + SpellingSuggester.either(names)
            : SpellingSuggester.ask(meant);
    boolean hidden = meant == null && (section.isNearSecrets() || SecretKeyNames.looksSecret(key));
    String shown = hidden ? "" : " '" + key + "'";
    slot.keyError("unknown key" + shown + " in " + section.noun() + advice);
    return meant == null ? null : section.setting(meant);
  }

  private static List<String> homesOf(String key, SectionSettingType top) {
    List<String> homes = new ArrayList<>();
    for (SectionSettingType section : top.withNested()) {
      if (section.setting(key) != null) {
        homes.add(section.noun());
      }
    }
    return homes;
  }
}
