package dev.weir.request;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a certificate authority asks for an HTTP-01 challenge (RFC 8555, section 8.3). */
public final class AcmeChallengePath {
  public static final String FOLDER = ".well-known/acme-challenge";

  private static final String PREFIX = "/" + FOLDER + "/";
  private static final Pattern FILE_NAME = Pattern.compile("[\\w-][\\w.-]{0,254}+");

  private AcmeChallengePath() {}

  public static boolean isAskedFor(RequestView request) {
    return request.target().startsWith(PREFIX)
        && (request.method().equals("GET") || request.method().equals("HEAD"));
  }

  /** The file that such a request asks for; null if it is anything but a plain name. */
  public static @Nullable String fileName(RequestView request) {
    String target = request.target();
    int query = target.indexOf('?');
    String name = target.substring(PREFIX.length(), query < 0 ? target.length() : query);
    return FILE_NAME.matcher(name).matches() ? name : null;
  }
}
