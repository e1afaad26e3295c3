package dev.weir.bench;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** What all contenders share under TLS: one certificate, and a load that offers one cipher. */
final class BenchTls {
  /** The key and the certificate, as seen from a contender's own folder. */
  static final String FILE = "../tls.pem";

  static final String CIPHER = "TLS_AES_128_GCM_SHA256";

  private static final String CLIENT_SETTINGS =
      """
      openssl_conf = start
      [start]
      ssl_conf = ssl
      [ssl]
      system_default = client
      [client]
      MinProtocol = TLSv1.3
      Ciphersuites = %s
      Groups = X25519
      """
          .formatted(CIPHER);

  private BenchTls() {}

  /** Makes the certificate in the lab's folder, and gives sockets that trust it. */
  static SocketFactory issue(Path folder) throws IOException, InterruptedException {
    Path key = folder.resolve("key.pem");
    Path cert = folder.resolve("cert.pem");
    String request =
        "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
            + " -subj /CN=shop.example -keyout \"$0\" -out \"$1\"";
    BenchEnvironment.output(List.of("sh", "-c", request, key.toString(), cert.toString()));
    Files.writeString(folder.resolve("tls.pem"), Files.readString(cert) + Files.readString(key));
    try (InputStream in = Files.newInputStream(cert)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      store.setCertificateEntry(
          "shop", CertificateFactory.getInstance("X.509").generateCertificate(in));
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  /** The variable that holds an OpenSSL client to the cipher, for one with no option for it. */
  static String clientVariable(Path folder) throws IOException {
    return "OPENSSL_CONF=" + Files.writeString(folder.resolve("openssl.cnf"), CLIENT_SETTINGS);
  }
}
