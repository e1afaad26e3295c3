package dev.weir.abuse;

/**
 * A finished request that passed its limits, from a client with no flag.
 *
 * @param arrivedAt on the engine's clock
 * @param path normalised, in lower case, without its query, and cut to {@link #LONGEST_TEXT}
 * @param status 0 if the client disconnected, or another proxy served it
 */
public record AbuseRequestSample(
    FlaggedClient client, long arrivedAt, String method, String path, int status) {
  public static final int LONGEST_TEXT = 200;

  public AbuseRequestSample {
    method = cut(method);
    path = cut(path);
  }

  private static String cut(String text) {
    return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) : text;
  }
}
