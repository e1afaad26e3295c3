package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A single value. Its parser throws {@link IllegalArgumentException} with a cause, which may quote
 * the text: for text from the environment the cause is replaced here.
 */
public final class ScalarSettingType<T> extends SettingType<T> {
  /** Any text, as it is, blank or not. */
  public static final ScalarSettingType<String> TEXT =
      new ScalarSettingType<>("text", "", JsonSchemaBuilder.anyScalar(), Function.identity(), true);

  public static final ScalarSettingType<Boolean> BOOLEAN = truth("'true' or 'false'");

  private final String noun;
  private final String example;
  private final Map<String, Object> schema;
  private final Function<String, T> parser;
  private final boolean verbatim;

  private ScalarSettingType(
      String noun,
      String example,
      Map<String, Object> schema,
      Function<String, T> parser,
      boolean verbatim) {
    this.noun = noun;
    this.example = example;
    this.schema = schema;
    this.parser = parser;
    this.verbatim = verbatim;
  }

  /**
   * Describes a kind of value.
   *
   * @param noun such as "a duration"
   * @param example such as "30s", or empty if the noun says it all
   * @param schema never stricter than the parser about a value's usual spellings
   * @param parser is given text that is not blank and has no space around it
   */
  public static <T> ScalarSettingType<T> of(
      String noun, String example, Map<String, Object> schema, Function<String, T> parser) {
    return new ScalarSettingType<>(noun, example, schema, parser, false);
  }

  /** Takes YAML 1.1's spellings too, which cannot mean anything else here. */
  static ScalarSettingType<Boolean> truth(String noun) {
    return of(
        noun,
        "",
        JsonSchemaBuilder.orReference(JsonSchemaBuilder.of("type", "boolean")),
        text ->
            switch (text.toLowerCase(Locale.ROOT)) {
              case "true", "yes", "on" -> true;
              case "false", "no", "off" -> false;
              default -> throw new IllegalArgumentException("expected " + noun);
            });
  }

  /** One of a few words. */
  public static <T> ScalarSettingType<T> choice(List<String> words, List<T> meanings) {
    return of(
        SpellingSuggester.either(words),
        "",
        JsonSchemaBuilder.orReference(JsonSchemaBuilder.of("enum", words)),
        text -> {
          int index = words.indexOf(text.toLowerCase(Locale.ROOT));
          if (index < 0) {
            throw new IllegalArgumentException(
                "unknown value '" + text + "'" + SpellingSuggester.among(text, words));
          }
          return meanings.get(index);
        });
  }

  /**
   * Reads text from outside a file.
   *
   * @throws IllegalArgumentException with a cause to show to the user
   */
  public T parse(String text) {
    if (verbatim) {
      return parser.apply(text);
    }
    if (text.isBlank()) {
      throw new IllegalArgumentException("is blank; expected " + expected());
    }
    return parser.apply(text.strip());
  }

  @Override
  public @Nullable T read(SettingValue slot) {
    if (!(slot.node() instanceof YamlNode.Scalar scalar)) {
      mismatch(slot, expected());
      return null;
    }
    try {
      return parse(scalar.text());
    } catch (IllegalArgumentException e) {
      if (scalar.isExpanded()) {
        String fault = scalar.text().isBlank() ? " is blank; expected " : " is not ";
        slot.error("the value of " + slot.quoted() + fault + expected());
      } else {
        slot.error(String.valueOf(e.getMessage()));
      }
      return null;
    }
  }

  private String expected() {
    return example.isEmpty() ? noun : noun + ", such as " + example;
  }

  @Override
  protected Map<String, Object> schema() {
    return schema;
  }

  @Override
  protected String words() {
    return noun.replaceAll("\\B'([^']+)'", "`$1`");
  }
}
