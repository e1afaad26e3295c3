package dev.weir.loader.edit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.yaml.FilePosition;
import dev.weir.loader.yaml.PolicyProblemCollector;
import dev.weir.request.Sha256;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts a mask, such as {@code hidden-5d41402abc4b}, in place of each secret in a policy's text. One
 * secret always gets the same mask from one instance, so a diff shows whether it changed; the salt
 * keeps a reader from testing guesses.
 */
public final class SecretMasker {
  private static final String PREFIX = "hidden-";
  private static final Pattern MASK = Pattern.compile(PREFIX + "[0-9a-f]{12}");

  private final String salt = UUID.randomUUID().toString();

  /** A text as it may be shown, and the secret behind each of its masks. */
  static final class MaskedText {
    final String text;
    private final Map<String, String> secrets;

    private MaskedText(String text, Map<String, String> secrets) {
      this.text = text;
      this.secrets = secrets;
    }

    boolean hasMaskIn(String value) {
      return MASK.matcher(value).results().anyMatch(mask -> secrets.containsKey(mask.group()));
    }

    /** Puts this text's secrets into another. */
    String reveal(String edited) {
      return MASK.matcher(edited)
          .replaceAll(m -> Matcher.quoteReplacement(secrets.getOrDefault(m.group(), m.group())));
    }
  }

  /** The text as it may be shown. One that is not YAML has no secrets that can be told apart. */
  public String shown(String text) {
    return mask(text).text;
  }

  MaskedText mask(String text) {
    Map<String, String> secrets = new HashMap<>();
    StringBuilder shown = new StringBuilder();
    int at = 0;
    try {
      for (SecretTextLocator.SecretRange range : SecretTextLocator.in(text)) {
        if (range.end() <= at) {
          continue;
        }
        int start = Math.max(at, range.start());
        String secret = text.substring(start, range.end());
        String mask = secret;
        if (!MASK.matcher(secret).matches()) {
          mask = PREFIX + Sha256.hex((secret + salt).getBytes(UTF_8)).substring(0, 12);
          secrets.put(mask, secret);
        }
        shown.append(text, at, start).append(mask);
        at = range.end();
      }
    } catch (PolicyProblemCollector.FatalProblemException notYaml) {
      return new MaskedText(text, Map.of());
    }
    return new MaskedText(shown.append(text, at, text.length()).toString(), secrets);
  }

  /** Reports each mask of {@code edited} that would not be one again once its secret is back. */
  void checkHiddenAgain(String edited, MaskedText current, PolicyProblemCollector problems) {
    Map<String, Integer> again = new HashMap<>();
    MaskedText result = mask(current.reveal(edited));
    MASK.matcher(result.text).results().forEach(mask -> again.merge(mask.group(), 1, Integer::sum));
    for (MatchResult mask : MASK.matcher(edited).results().toList()) {
      if (current.secrets.containsKey(mask.group())
          && again.merge(mask.group(), -1, Integer::sum) < 0) {
        problems.error(
            FilePosition.of(edited, mask.start()),
            "the secret behind this mask might be shown here; remove it, or put it back as it was");
        return;
      }
    }
  }

  /** Reports a mask that stands as a value, which would make a secret of what anyone can read. */
  public static void refuseIn(String text, PolicyProblemCollector problems) {
    if (!text.contains(PREFIX)) {
      return;
    }
    int number = 0;
    for (String line : text.lines().toList()) {
      number++;
      Matcher mask = MASK.matcher(line);
      if (mask.find() && !line.stripLeading().startsWith("#")) {
        problems.error(
            new FilePosition(number, mask.start() + 1),
            "this is a mask from the admin port, whose secret is not known here;"
                + " write the secret, or read the policy from the gateway again");
      }
    }
  }
}
