package dev.weir.policy.form;

import dev.weir.policy.yaml.Node;
import dev.weir.policy.yaml.Place;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one description of a key. To add a key, declare one of these, list it in its {@link Section}
 * and read it from {@link Values}; the checks, the schema and the reference follow.
 *
 * @param doc whole sentences of Markdown
 * @param fallback what an absent key stands for, read as if the file held it
 * @param synonyms what other gateways call it, to suggest this key in their place
 */
public record Field<T>(
    String name,
    Type<T> type,
    String doc,
    @Nullable Node fallback,
    boolean isRequired,
    List<String> synonyms) {

  public static <T> Field<T> of(String name, Type<T> type, String doc) {
    return new Field<>(name, type, doc, null, false, List.of());
  }

  /** Several lists as one, for sections that share keys. */
  @SafeVarargs
  public static List<Field<?>> all(List<Field<?>>... lists) {
    List<Field<?>> all = new ArrayList<>();
    for (List<Field<?>> list : lists) {
      all.addAll(list);
    }
    return all;
  }

  /** With a default, spelled as in a file. */
  public Field<T> orElse(String text) {
    Node value = new Node.Scalar(Place.START, text, text, true);
    return new Field<>(name, type, doc, value, false, synonyms);
  }

  /** With a default of no items or no keys. */
  public Field<T> orEmpty() {
    return new Field<>(name, type, doc, new Node.Empty(Place.START), false, synonyms);
  }

  public Field<T> required() {
    return new Field<>(name, type, doc, null, true, synonyms);
  }

  public Field<T> mistakenFor(String... words) {
    return new Field<>(name, type, doc, fallback, isRequired, List.of(words));
  }
}
