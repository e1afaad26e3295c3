package dev.weir.gateway.tls;

import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The certificates and private keys in one PEM file. */
final class PemFile {
  private static final String BEGIN = "-----BEGIN ";
  private static final String DASHES = "-----";

  private final Path file;
  private final List<X509Certificate> certificates = new ArrayList<>();
  private final List<PrivateKey> keys = new ArrayList<>();
  private boolean hasEncryptedKey;
  private @Nullable String unsupportedKey;

  PemFile(Path file, TlsFileSnapshot files) throws BadTlsFileException {
    this.file = file;
    String text = files.text(file);
    if (!text.contains(BEGIN)) {
      throw bad(
          text.isBlank()
              ? "is empty"
              : "is not PEM text, having no -----BEGIN line; convert DER, PKCS#12 or UTF-16 first");
    }
    // A block may follow a byte order mark or, in files that were joined, the end of another.
    try {
      for (int at = text.indexOf(BEGIN); at >= 0; at = text.indexOf(BEGIN, at)) {
        int labelEnd = indexOf(text, DASHES, at + BEGIN.length());
        String label = text.substring(at + BEGIN.length(), labelEnd);
        at = indexOf(text, "-----END " + label + DASHES, labelEnd + DASHES.length());
        add(label, text.substring(labelEnd + DASHES.length(), at));
      }
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw bad("has a PEM block that is cut short, damaged, or neither a TLS key nor certificate");
    }
  }

  private static int indexOf(String text, String part, int from) {
    int at = text.indexOf(part, from);
    if (at < 0) {
      throw new IllegalArgumentException("the block has no end");
    }
    return at;
  }

  /** Other blocks, such as a curve's parameters or a signing request, are passed over. */
  private void add(String label, String body) throws GeneralSecurityException {
    if (label.equals("ENCRYPTED PRIVATE KEY") || body.contains("Proc-Type: 4,ENCRYPTED")) {
      hasEncryptedKey = true;
      return;
    }
    String base64 = body.lines().filter(line -> !line.contains(":")).collect(joining());
    byte[] der = Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
    switch (label) {
      // The factory reads one certificate, and leaves the trust settings that OpenSSL appends.
      case "CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE" ->
          certificates.add(
              (X509Certificate)
                  CertificateFactory.getInstance("X.509")
                      .generateCertificate(new ByteArrayInputStream(der)));
      case "PRIVATE KEY" -> keys.add(PrivateKeyDecoder.pkcs8(der));
      case "RSA PRIVATE KEY" -> keys.add(PrivateKeyDecoder.pkcs1(der));
      case "EC PRIVATE KEY" -> keys.add(PrivateKeyDecoder.sec1(der));
      case "DSA PRIVATE KEY", "OPENSSH PRIVATE KEY" -> unsupportedKey = label;
      default -> {}
    }
  }

  /** At least one, in the file's order. */
  List<X509Certificate> certificates() throws BadTlsFileException {
    if (certificates.isEmpty()) {
      throw bad(
          keys.isEmpty() && !hasEncryptedKey
              ? "holds no certificate"
              : "holds a private key but no certificate; are 'cert' and 'key' swapped?");
    }
    return certificates;
  }

  PrivateKey key() throws BadTlsFileException {
    if (keys.size() > 1) {
      throw bad("holds " + keys.size() + " private keys; keep only the certificate's own");
    }
    if (keys.isEmpty() && unsupportedKey != null) {
      throw bad("holds a key of type " + unsupportedKey + "; use RSA or ECDSA, as PRIVATE KEY");
    }
    if (keys.isEmpty()) {
      throw bad(
          hasEncryptedKey
              ? "holds an encrypted key; decrypt it with: openssl pkey -in FILE -out NEW_FILE"
              : "holds no private key; 'key' must name the file that does");
    }
    return keys.get(0);
  }

  private BadTlsFileException bad(String fault) {
    return new BadTlsFileException(file, fault);
  }
}
