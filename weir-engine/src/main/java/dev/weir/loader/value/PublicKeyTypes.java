package dev.weir.loader.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Public keys in PEM. Each fault is an {@link IllegalArgumentException} that quotes no content. */
public final class PublicKeyTypes {
  public static final int MIN_RSA_BITS = 2048;

  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN (PUBLIC KEY|CERTIFICATE)-----([^-]*)-----END");

  private PublicKeyTypes() {}

  public static List<PublicKey> read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return parse(new String(in.readNBytes(MAX_BYTES), ISO_8859_1));
    } catch (IOException e) {
      throw new IllegalArgumentException(
          Files.exists(file) ? "the file cannot be read" : "the file does not exist", e);
    }
  }

  /** Line ends may be written as {@code \n}, as they often are in the environment. */
  public static List<PublicKey> parse(String pem) {
    if (pem.contains("PRIVATE KEY-----")) {
      throw new IllegalArgumentException(
          "this is a private key; 'openssl pkey -pubout' gives its public key");
    }
    List<PublicKey> keys = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(pem.replace("\\n", "\n")); block.find(); ) {
      PublicKey key = decode(block.group(1), block.group(2));
      if (key instanceof RSAPublicKey rsa && rsa.getModulus().bitLength() < MIN_RSA_BITS) {
        throw new IllegalArgumentException("an RSA key needs at least " + MIN_RSA_BITS + " bits");
      }
      keys.add(key);
    }
    if (keys.isEmpty()) {
      throw new IllegalArgumentException(
          "expected 'BEGIN PUBLIC KEY' or 'BEGIN CERTIFICATE', as from 'openssl pkey -pubout'");
    }
    return List.copyOf(keys);
  }

  private static PublicKey decode(String label, String base64) {
    try {
      byte[] der = Base64.getMimeDecoder().decode(base64);
      return label.equals("CERTIFICATE")
          ? CertificateFactory.getInstance("X.509")
              .generateCertificate(new ByteArrayInputStream(der))
              .getPublicKey()
          : fromDer(der);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalArgumentException("the key is damaged, or is not RSA, EC or Ed25519", e);
    }
  }

  /** Reads an X.509 SubjectPublicKeyInfo. */
  public static PublicKey fromDer(byte[] der) throws GeneralSecurityException {
    X509EncodedKeySpec spec = new X509EncodedKeySpec(der);
    for (String type : List.of("RSA", "EC")) {
      try {
        return KeyFactory.getInstance(type).generatePublic(spec);
      } catch (InvalidKeySpecException otherType) {
        // The next type may read it.
      }
    }
    return KeyFactory.getInstance("Ed25519").generatePublic(spec);
  }
}
