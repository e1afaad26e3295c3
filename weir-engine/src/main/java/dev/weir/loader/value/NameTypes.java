package dev.weir.loader.value;

import static dev.weir.loader.value.NumberTypes.check;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.schema.ValueWithPosition;
import java.util.Collection;

/** The names that users choose. */
public final class NameTypes {
  private static final int MAX_LENGTH = 128;
  private static final String LABEL_PATTERN = "[A-Za-z_][A-Za-z0-9_]*";

  /** Of a route, a group, a limit or an upstream. */
  public static final ScalarSettingType<String> OWN =
      ScalarSettingType.of(
          "a name",
          "",
          JsonSchemaBuilder.of("type", "string", "pattern", "^[^/]+$"),
          NameTypes::own);

  /** Of something named elsewhere: in the policy, or in a request. */
  public static final ScalarSettingType<String> ANY =
      ScalarSettingType.of("a name", "", JsonSchemaBuilder.anyScalar(), NameTypes::any);

  public static final ScalarSettingType<String> LABEL =
      ScalarSettingType.of(
          "a label", "team", JsonSchemaBuilder.matching(LABEL_PATTERN), NameTypes::label);

  private NameTypes() {}

  /** The cause for a name that is none of {@code names}. */
  public static String unknown(
      String kind, ValueWithPosition<String> name, Collection<String> names) {
    SettingValue slot = name.slot();
    // The closest name would tell what a variable holds.
    String advice = SpellingSuggester.among(slot.isExpanded() ? "" : name.value(), names);
    return "there is no " + kind + " " + slot.quoted() + advice;
  }

  private static String any(String text) {
    check(!text.contains("${"), text, "cannot be a name; only values read the environment");
    for (int i = 0; i < text.length(); i++) {
      check(!Character.isISOControl(text.charAt(i)), text, "holds a control character");
    }
    return text;
  }

  private static String own(String text) {
    check(!text.contains("/"), text, "cannot be a name; '/' separates the parts of a full name");
    check(text.length() <= MAX_LENGTH, text, "is longer than " + MAX_LENGTH + " characters");
    return any(text);
  }

  private static String label(String text) {
    check(
        text.matches(LABEL_PATTERN) && !text.startsWith("__"),
        text,
        "cannot be a Prometheus label; use letters, digits and '_', and start with a letter");
    check(!text.equals("route"), text, "is the label that Weir gives a route's name");
    return text;
  }
}
