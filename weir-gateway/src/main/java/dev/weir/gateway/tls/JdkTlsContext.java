package dev.weir.gateway.tls;

import dev.weir.policy.TlsSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** TLS for a client that is the JDK's own, from the same PEM files that the gateway reads. */
public final class JdkTlsContext {
  private JdkTlsContext() {}

  /** Trusts {@code ca}, or else the system's authorities, and presents {@code own} if asked. */
  public static SSLContext forClient(@Nullable Path ca, TlsSettings.@Nullable CertificateAndKey own)
      throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(own == null ? null : keys(own), ca == null ? null : authorities(ca), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot set up TLS: " + e.getMessage(), e);
    }
  }

  private static KeyManager[] keys(TlsSettings.CertificateAndKey own)
      throws IOException, GeneralSecurityException {
    KeyAndCertificateChain identity =
        new KeyAndCertificateChain(own, TlsFileSnapshot.of(List.of(own.cert(), own.key())));
    KeyStore store = emptyStore();
    store.setKeyEntry(
        "own", identity.key, new char[0], identity.chain.toArray(X509Certificate[]::new));
    var factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, new char[0]);
    return factory.getKeyManagers();
  }

  private static TrustManager[] authorities(Path ca) throws IOException {
    return new TrustManager[] {
      trustManager(new PemFile(ca, TlsFileSnapshot.of(List.of(ca))).certificates())
    };
  }

  /** Trusts these authorities, or else the system's. */
  static X509ExtendedTrustManager trustManager(@Nullable List<X509Certificate> authorities)
      throws IOException {
    try {
      KeyStore store = null;
      if (authorities != null) {
        store = emptyStore();
        for (X509Certificate authority : authorities) {
          store.setCertificateEntry("ca" + store.size(), authority);
        }
      }
      var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(store);
      return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException e) {
      throw new IOException("cannot set up TLS: " + e.getMessage(), e);
    }
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }
}
