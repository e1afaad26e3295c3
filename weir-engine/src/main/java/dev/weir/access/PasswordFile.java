package dev.weir.access;

import static java.nio.charset.StandardCharsets.US_ASCII;

import at.favre.lib.crypto.bcrypt.BCrypt;
import at.favre.lib.crypto.bcrypt.LongPasswordStrategies;
import dev.weir.request.Sha256;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.Crypt;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.Md5Crypt;

/** The users of an htpasswd file. Thread-safe. */
final class PasswordFile {
  private static final int MAX_USERS = 1_000_000;
  private static final String SHA1 = "{SHA}";

  /** A bcrypt cost above htpasswd's 17 would hold a thread for minutes. */
  private static final Pattern HASH =
      Pattern.compile(
          "\\$2[aby]\\$(0[4-9]|1[0-7])\\$[./\\w]{53}|\\$apr1\\$[./\\w]{1,8}\\$[./\\w]{22}"
              + "|\\$[56]\\$(rounds=\\d{1,7}\\$)?[./\\w]{1,16}\\$[./\\w]{43,86}|\\{SHA}[+/\\w]{27}=");

  private final Map<String, String> hashes;

  /** For each user, a fast salted digest of the password that was last found right. */
  private final Map<String, byte[]> verified = new ConcurrentHashMap<>();

  private final byte[] salt = new byte[16];

  private PasswordFile(Map<String, String> hashes) {
    this.hashes = hashes;
    new SecureRandom().nextBytes(salt);
  }

  /** As in Apache and nginx, a user's first line counts, and a third field is a comment. */
  static PasswordFile read(Path file) {
    Map<String, String> hashes = new LinkedHashMap<>();
    LineListFileReader.forEachEntry(
        file,
        MAX_USERS,
        line -> {
          String[] fields = line.split(":", 3);
          if (fields.length < 2 || fields[0].isEmpty() || !HASH.matcher(fields[1]).matches()) {
            throw new IllegalArgumentException(
                "is not USER:HASH with a bcrypt, apr1 or SHA hash; write it with htpasswd -B");
          }
          hashes.putIfAbsent(fields[0], fields[1]);
        });
    return new PasswordFile(hashes);
  }

  /** Whether {@link #verify} has accepted these before. It is quick enough for an event loop. */
  boolean recalls(BasicCredentials given) {
    return MessageDigest.isEqual(digest(given), verified.get(given.user()));
  }

  /** This is slow by design. An unknown user takes as long as a known one. */
  boolean verify(BasicCredentials given) {
    if (recalls(given)) {
      return true;
    }
    String hash = hashes.get(given.user());
    if (hash == null) {
      hashes.values().stream().limit(1).forEach(other -> matches(other, given.password()));
      return false;
    }
    boolean right = matches(hash, given.password());
    if (right) {
      verified.put(given.user(), digest(given));
    }
    return right;
  }

  private byte[] digest(BasicCredentials given) {
    byte[] password = given.password();
    return Sha256.of(
        ByteBuffer.allocate(salt.length + password.length).put(salt).put(password).array());
  }

  private static boolean matches(String hash, byte[] password) {
    if (hash.startsWith("$2")) {
      return BCrypt.verifyer(null, LongPasswordStrategies.truncate(BCrypt.Version.VERSION_2A))
          .verify(password, hash.getBytes(US_ASCII))
          .verified;
    }
    // The library wipes the array that it is given.
    String computed =
        hash.startsWith(SHA1)
            ? SHA1 + Base64.getEncoder().encodeToString(DigestUtils.sha1(password))
            : hash.startsWith("$apr1$")
                ? Md5Crypt.apr1Crypt(password.clone(), hash)
                : Crypt.crypt(password.clone(), hash);
    return MessageDigest.isEqual(computed.getBytes(US_ASCII), hash.getBytes(US_ASCII));
  }
}
