package dev.weir.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Hashes of text that may be a secret. */
public final class Sha256 {
  private static final int SHOWN_BYTES = 4;

  private Sha256() {}

  public static byte[] of(byte[] bytes) {
    return newDigest().digest(bytes);
  }

  public static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  /** In lower case. */
  public static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(of(bytes));
  }

  /** Enough of the hash to tell a few values apart. */
  public static String shown(CharSequence text) {
    byte[] hash = of(text.toString().getBytes(UTF_8));
    return "sha256:" + HexFormat.of().formatHex(hash, 0, SHOWN_BYTES);
  }
}
