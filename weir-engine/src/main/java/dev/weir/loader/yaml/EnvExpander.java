package dev.weir.loader.yaml;

import dev.weir.policy.EnvReferences;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Expands {@code ${NAME}}, and remembers how each result was written. */
public final class EnvExpander {
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_][A-Za-z0-9_]*+)(?::-([^{}]*+))?})?");

  private final Function<String, @Nullable String> env;

  private final EnvReferences references = new EnvReferences();

  private final boolean local;
  private final boolean takesDefaults;

  public EnvExpander(Function<String, @Nullable String> env) {
    this(env, true, true);
  }

  private EnvExpander(
      Function<String, @Nullable String> env, boolean local, boolean takesDefaults) {
    this.env = env;
    this.local = local;
    this.takesDefaults = takesDefaults;
  }

  /** For another machine's policy: a value with a reference is unknown, which is no error. */
  public static EnvExpander remote(boolean takesDefaults) {
    return new EnvExpander(name -> null, false, takesDefaults);
  }

  /** Whether the policy is for this machine, so that the files it names may be opened. */
  public boolean isLocal() {
    return local;
  }

  /** How each value that has been expanded so far was written. */
  public EnvReferences references() {
    return references;
  }

  /** The expanded text; null if it is unknown or in error. What a variable holds is not read. */
  public @Nullable String expand(String text, FilePosition place, PolicyProblemCollector problems) {
    if (!text.contains("${")) {
      return text;
    }
    StringBuilder expanded = new StringBuilder();
    boolean whole = true;
    Matcher reference = REFERENCE.matcher(text);
    while (reference.find()) {
      String value = reference.group().equals("$${") ? "${" : valueOf(reference, place, problems);
      if (value == null) {
        whole = false;
      } else {
        reference.appendReplacement(expanded, Matcher.quoteReplacement(value));
      }
      if (expanded.length() > YamlTreeBuilder.MAX_CHARS) {
        throw problems.fatal(place, YamlTreeBuilder.TOO_LARGE);
      }
    }
    if (!whole) {
      return null;
    }
    String result = reference.appendTail(expanded).toString();
    references.hide(result, text);
    references.hide(result.strip(), text);
    return result;
  }

  private @Nullable String valueOf(
      Matcher reference, FilePosition place, PolicyProblemCollector problems) {
    String name = reference.group(1);
    if (name == null) {
      problems.error(
          place,
          "'${' does not start a reference; write ${NAME} or ${NAME:-default},"
              + " or $${ for the characters themselves");
      return null;
    }
    String value = env.apply(name);
    String fallback = reference.group(2);
    if (fallback != null && takesDefaults && (value == null || value.isEmpty())) {
      return fallback;
    }
    if (!local) {
      return null;
    }
    if (value == null) {
      problems.error(
          place,
          "the environment variable %s is not set; set it, or write ${%s:-default}"
              .formatted(name, name));
      return null;
    }
    references.hide(value, reference.group());
    return value;
  }
}
