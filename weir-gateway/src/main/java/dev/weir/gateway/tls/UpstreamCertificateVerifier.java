package dev.weir.gateway.tls;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collections;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * The JDK's check of a server's certificate, completed for the host names that the JDK will not
 * compare, such as a container's with an underscore. An engine for such a name has no
 * identification algorithm, and its name is compared here.
 */
final class UpstreamCertificateVerifier extends X509ExtendedTrustManager {
  private final X509ExtendedTrustManager jdk;

  UpstreamCertificateVerifier(X509ExtendedTrustManager jdk) {
    this.jdk = jdk;
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    jdk.checkServerTrusted(chain, type, engine);
    String algorithm = engine.getSSLParameters().getEndpointIdentificationAlgorithm();
    if ((algorithm == null || algorithm.isEmpty())
        && Collections.disjoint(
            CertificateNames.of(chain[0]), CertificateNames.covering(engine.getPeerHost()))) {
      throw new CertificateException("No name matching the server's was found");
    }
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return jdk.getAcceptedIssuers();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    throw unsupported();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    throw unsupported();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    throw unsupported();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    throw unsupported();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    throw unsupported();
  }

  private static CertificateException unsupported() {
    return new CertificateException("Only a server behind an SSLEngine can be verified");
  }
}
