package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderNames;
import dev.weir.policy.SecretKeyNames;
import io.netty.util.AsciiString;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells from its name what a request header means for sharing a response. Patterns decide, and a
 * fixed table remembers their verdicts. Threads may overwrite each other's, which costs only time.
 */
final class RequestHeaderClassifier {
  enum HeaderRole {
    /** Browsers, proxies and tools send it whoever the client is. */
    NEUTRAL,
    UNKNOWN,
    /** It is likely to say who the client is. */
    CREDENTIAL,
    /** Some frameworks take it for a part of the request line or the host, and send no Vary. */
    OVERRIDE
  }

  private record ClassifiedHeader(AsciiString name, HeaderRole role) {}

  private static final int SLOTS = 1024;
  private static final int MAX_REMEMBERED_LENGTH = 64;
  private static final Pattern ACCOUNT =
      Pattern.compile("account|customer|consumer|client-?id|email");
  private static final Pattern NEUTRAL =
      Pattern.compile(
          "accept(-(charset|encoding|language))?|user-agent|referer|origin|content-type|dnt|save-data"
              + "|sec-(fetch-.*|ch-.*|gpc|purpose)|upgrade-insecure-requests|x-requested-with|cdn-loop"
              + "|cf-(connecting-ip|ipcountry|visitor)|true-client-ip|x-envoy-(internal|external-address)");
  private static final Pattern OVERRIDE =
      Pattern.compile(
          "x-forwarded-(?!for$).*|x-(http-)?(method|host)(-override)?|x-(original|rewrite)-(url|uri|host|method|proto)"
              + "|x-(url-)?scheme|x-script-name|front-end-https");

  private final @Nullable ClassifiedHeader[] verdicts = new ClassifiedHeader[SLOTS];

  HeaderRole roleOf(AsciiString name) {
    int hash = name.hashCode();
    int slot = (hash ^ hash >>> 16) & (SLOTS - 1);
    ClassifiedHeader known = verdicts[slot];
    if (known != null && HeaderNames.same(known.name, name)) {
      return known.role;
    }
    HeaderRole role = classify(name.toString().toLowerCase(Locale.ROOT));
    if (name.length() <= MAX_REMEMBERED_LENGTH) {
      verdicts[slot] = new ClassifiedHeader(name, role);
    }
    return role;
  }

  /** For a name in lower case. */
  static HeaderRole classify(String header) {
    String name = header.replace('_', '-');
    if (OVERRIDE.matcher(name).matches()) {
      return HeaderRole.OVERRIDE;
    }
    AsciiString ascii = AsciiString.of(name);
    if (NEUTRAL.matcher(name).matches()
        || CacheHeaderRules.HARMLESS.has(ascii)
        || CacheHeaderRules.ADDRESS.has(ascii)) {
      return HeaderRole.NEUTRAL;
    }
    return SecretKeyNames.namesCredential(name)
            || SecretKeyNames.namesSender(name)
            || ACCOUNT.matcher(name).find()
        ? HeaderRole.CREDENTIAL
        : HeaderRole.UNKNOWN;
  }
}
