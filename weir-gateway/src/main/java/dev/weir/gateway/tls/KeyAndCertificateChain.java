package dev.weir.gateway.tls;

import dev.weir.policy.TlsSettings;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** A private key and the chain of certificates that vouches for it, its own first. */
final class KeyAndCertificateChain {
  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA");

  final PrivateKey key;
  final List<X509Certificate> chain = new ArrayList<>();
  private final Path file;

  KeyAndCertificateChain(TlsSettings.CertificateAndKey pair, TlsFileSnapshot files)
      throws BadTlsFileException {
    file = pair.cert();
    List<X509Certificate> rest =
        new ArrayList<>(new PemFile(file, files).certificates().stream().distinct().toList());
    key = new PemFile(pair.key(), files).key();
    String algorithm = SIGNATURES.get(key.getAlgorithm());
    if (algorithm == null) {
      throw new BadTlsFileException(
          pair.key(), "holds a key of type " + key.getAlgorithm() + "; use RSA or ECDSA");
    }
    byte[] signature;
    try {
      Signature signer = Signature.getInstance(algorithm);
      signer.initSign(key);
      signature = signer.sign();
    } catch (GeneralSecurityException e) {
      throw new BadTlsFileException(
          pair.key(), "holds a key that cannot sign; use RSA, or ECDSA on P-256, P-384 or P-521");
    }
    X509Certificate next =
        rest.stream().filter(own -> verifies(own, algorithm, signature)).findFirst().orElse(null);
    if (next == null) {
      throw new BadTlsFileException(
          pair.key(),
          "holds a key that does not match the certificate of "
              + rest.get(0).getSubjectX500Principal());
    }
    // Bundles come in any order, and TLS 1.2 wants each certificate followed by its issuer's.
    while (next != null) {
      chain.add(next);
      rest.remove(next);
      var issuer = next.getIssuerX500Principal();
      next =
          rest.stream()
              .filter(other -> other.getSubjectX500Principal().equals(issuer))
              .findFirst()
              .orElse(null);
    }
  }

  private static boolean verifies(X509Certificate certificate, String algorithm, byte[] signature) {
    try {
      Signature verifier = Signature.getInstance(algorithm);
      verifier.initVerify(certificate.getPublicKey());
      return verifier.verify(signature);
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  /** Tells of a certificate that the other side will refuse for its dates. */
  void checkDates(Instant now, BiConsumer<Path, String> warn) {
    Instant from = chain.get(0).getNotBefore().toInstant();
    Instant until = chain.get(0).getNotAfter().toInstant();
    if (now.isAfter(until)) {
      warn.accept(file, "holds a certificate that expired at " + until);
    } else if (now.isBefore(from)) {
      warn.accept(file, "holds a certificate that is not valid until " + from);
    }
  }
}
