package dev.weir.policy.form;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Explains a key that its section does not have. */
final class StrayKeys {
  private StrayKeys() {}

  /** Reports the key, and gives the field that it probably meant. */
  static @Nullable Field<?> report(Slot slot, Section section) {
    String key = slot.key();
    if (Unsupported.key(section.id(), key)) {
      slot.keyError(Unsupported.cause("'" + key + "'"));
      return null;
    }
    // What follows may be a secret, as in {token:abc}.
    String word = key.split("[:=]", 2)[0].strip();
    if (!word.equals(key) && section.field(word) != null) {
      slot.keyError("write '" + word + ": ...', with a colon and a space after the key");
      return section.field(word);
    }
    List<String> names = new ArrayList<>();
    String meant = null;
    for (Field<?> field : section.fields()) {
      names.add(field.name());
      meant = field.synonyms().contains(word) ? field.name() : meant;
    }
    List<String> homes = homesOf(word, slot.top());
    if (meant == null && !homes.isEmpty()) {
      slot.keyError(
          "'" + word + "' belongs in " + Suggest.list(homes) + ", not in " + section.noun());
      return null;
    }
    meant = meant == null ? Suggest.closest(word, names) : meant;
    String advice = meant == null ? "; expected " + Suggest.either(names) : Suggest.ask(meant);
    slot.keyError("unknown key '" + word + "' in " + section.noun() + advice);
    return meant == null ? null : section.field(meant);
  }

  private static List<String> homesOf(String key, Section top) {
    List<String> homes = new ArrayList<>();
    for (Section section : top.withNested()) {
      if (section.field(key) != null) {
        homes.add(section.noun());
      }
    }
    return homes;
  }
}
