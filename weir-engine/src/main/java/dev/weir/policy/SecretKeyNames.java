package dev.weir.policy;

import java.util.Set;
import java.util.regex.Pattern;

/** Keys whose values are secrets, and secrets that a slip has turned into keys. */
public final class SecretKeyNames {
  public static final Set<String> NAMES = Set.of("token", "secret", "password", "api_keys");

  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)auth|token|secret|key|pass|pwd|cookie|credential|signature|jwt|session|[cx]srf|hmac");
  private static final Pattern SENDER =
      Pattern.compile("^(?!sec-).*(user(?!-agent)|tenant|principal|identity|cert)");
  private static final Pattern WORD = Pattern.compile("[A-Za-z0-9]{12,}+");
  private static final Pattern SPOKEN = Pattern.compile("[A-Za-z]{1,23}");

  private SecretKeyNames() {}

  /** Whether a header or a query parameter of this name is likely to hold a credential. */
  public static boolean namesCredential(String name) {
    return CREDENTIAL.matcher(name).find();
  }

  /** Whether a header of this lower-case name is likely to say who a request is from. */
  public static boolean namesSender(String name) {
    return SENDER.matcher(name).find();
  }

  /** Whether a key is a URL or has a part that nobody would choose, so no message may repeat it. */
  public static boolean looksSecret(String key) {
    return key.contains("://")
        || WORD.matcher(key).results().anyMatch(word -> !SPOKEN.matcher(word.group()).matches());
  }
}
