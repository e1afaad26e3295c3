package dev.weir.gateway.tls;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.X509TrustedCertificateBlock;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;

/** The certificates and private keys in one PEM file. */
final class PemFile {
  private final Path file;
  private final List<X509Certificate> certificates = new ArrayList<>();
  private final List<PrivateKey> keys = new ArrayList<>();
  private boolean hasEncryptedKey;

  PemFile(Path file, FileSnapshot files) throws BadTlsFileException {
    this.file = file;
    String text = files.text(file);
    if (!text.contains("-----BEGIN ")) {
      throw bad(
          text.isBlank()
              ? "is empty"
              : "is not PEM text, having no -----BEGIN line; convert DER, PKCS#12 or UTF-16 first");
    }
    // A block may follow a byte order mark or, in files that were joined, the end of another.
    String lines =
        text.replace("-----BEGIN ", "\n-----BEGIN ")
            .lines()
            .map(String::strip)
            .collect(joining("\n"));
    try (PEMParser parser = new PEMParser(new StringReader(lines))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        add(block);
      }
    } catch (IOException | CertificateException | RuntimeException e) {
      throw bad("has a PEM block that is cut short, damaged, or neither a TLS key nor certificate");
    }
  }

  private void add(Object block) throws IOException, CertificateException {
    if (block instanceof X509CertificateHolder certificate) {
      certificates.add(new JcaX509CertificateConverter().getCertificate(certificate));
    } else if (block instanceof X509TrustedCertificateBlock trusted) {
      add(trusted.getCertificateHolder());
    } else if (block instanceof PrivateKeyInfo key) {
      keys.add(new JcaPEMKeyConverter().getPrivateKey(key));
    } else if (block instanceof PEMKeyPair pair) {
      add(pair.getPrivateKeyInfo());
    } else if (block instanceof PEMEncryptedKeyPair
        || block instanceof PKCS8EncryptedPrivateKeyInfo) {
      hasEncryptedKey = true;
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
