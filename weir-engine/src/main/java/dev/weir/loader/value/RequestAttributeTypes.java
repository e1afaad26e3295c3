package dev.weir.loader.value;

import static dev.weir.loader.value.NumberTypes.check;
import static dev.weir.loader.value.NumberTypes.refusal;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.RequestAttribute.AttributeKind;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Places in a request, such as {@code ip} and {@code header:X-User}. */
public final class RequestAttributeTypes {
  private static final int MAX_POINTER_STEPS = 64;

  private static final Set<AttributeKind> NAMED =
      EnumSet.of(
          AttributeKind.HEADER,
          AttributeKind.QUERY,
          AttributeKind.COOKIE,
          AttributeKind.PARAM,
          AttributeKind.API_KEY,
          AttributeKind.API_KEY_QUERY,
          AttributeKind.BODY,
          AttributeKind.CLAIM,
          AttributeKind.ATTRIBUTE);

  private RequestAttributeTypes() {}

  /** A source of one of these kinds. */
  public static ScalarSettingType<RequestAttribute> of(AttributeKind... kinds) {
    List<String> words = new ArrayList<>();
    List<String> forms = new ArrayList<>();
    for (AttributeKind kind : kinds) {
      String word = kind.name().toLowerCase(Locale.ROOT);
      words.add(word);
      forms.add(NAMED.contains(kind) ? form(kind, word) : word);
    }
    return ScalarSettingType.of(
        SpellingSuggester.either(forms),
        "",
        JsonSchemaBuilder.matching(String.join("|", forms).replaceAll("NAME|POINTER", ".+")),
        text -> {
          String[] parts = text.split(":", 2);
          String word = parts[0].strip().toLowerCase(Locale.ROOT);
          if (!words.contains(word)) {
            String meant = SpellingSuggester.closest(word, words);
            throw refusal(
                text,
                meant == null
                    ? "is not " + SpellingSuggester.either(forms)
                    : "is not known" + SpellingSuggester.ask(forms.get(words.indexOf(meant))));
          }
          return source(kinds[words.indexOf(word)], word, parts.length > 1 ? parts[1].strip() : "");
        });
  }

  /** Checks a JSON pointer, and gives it back. */
  public static String pointer(String text) {
    String meant = "/" + text.replaceFirst("^[$#]?[./]?", "").replace('.', '/');
    check(text.startsWith("/"), text, "is not a JSON pointer" + SpellingSuggester.ask(meant));
    long steps = text.chars().filter(c -> c == '/').count();
    if (steps > MAX_POINTER_STEPS) {
      throw new IllegalArgumentException("a pointer has at most " + MAX_POINTER_STEPS + " steps");
    }
    check(!text.endsWith("/"), text, "ends without a field's name");
    check(!text.matches(".*~(?![01]).*"), text, "has a stray '~'; write ~0 for '~' and ~1 for '/'");
    return text;
  }

  private static String form(AttributeKind kind, String word) {
    return word + (kind == AttributeKind.BODY ? ":POINTER" : ":NAME");
  }

  private static RequestAttribute source(AttributeKind kind, String word, String name) {
    if (!NAMED.contains(kind)) {
      check(name.isEmpty(), word, "takes no name after it");
      return new RequestAttribute(kind, "");
    }
    check(!name.isEmpty(), word, "needs a name; write " + form(kind, word));
    return switch (kind) {
      case HEADER, API_KEY -> new RequestAttribute(kind, HttpTypes.token(name, "header"));
      case COOKIE -> new RequestAttribute(kind, HttpTypes.token(name, "cookie"));
      case BODY -> new RequestAttribute(kind, pointer(name));
      default -> new RequestAttribute(kind, name);
    };
  }
}
