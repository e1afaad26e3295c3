package dev.weir.gateway.bodykey;

import dev.weir.request.Latin1Text;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonPointer;

/**
 * A field that a limit takes its key from. Names are folded, since Go and .NET bind them in any
 * case.
 *
 * @param formName the {@link #formName(String)} that a form gives it
 */
record BodyKeyField(String pointer, List<String> steps, String formName) {
  static BodyKeyField at(String pointer) {
    List<String> steps = new ArrayList<>();
    for (JsonPointer rest = JsonPointer.compile(pointer); !rest.matches(); rest = rest.tail()) {
      steps.add(Latin1Text.fold(rest.getMatchingProperty()));
    }
    return new BodyKeyField(pointer, List.copyOf(steps), formName(String.join(".", steps)));
  }

  /**
   * One spelling for {@code user[email]}, {@code user.email} and the like. PHP reads a dot, a space
   * or a stray bracket as an underscore, and ends a name at a NUL.
   */
  static String formName(String sent) {
    int nul = sent.indexOf(0);
    String name = (nul < 0 ? sent : sent.substring(0, nul)).trim().replace("[]", "");
    return Latin1Text.fold(name.startsWith("[") ? name.substring(1) : name)
        .replace("]", "")
        .replace('[', '_')
        .replace('.', '_')
        .replace(' ', '_');
  }
}
