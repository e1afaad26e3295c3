package dev.weir.gateway.kit;

import io.netty.util.NetUtil;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.concurrent.Callable;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate authority made for one test. It writes PEM files into a folder. */
public final class Authority {
  private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");
  private static final Instant END = Instant.parse("2100-01-01T00:00:00Z");
  private static final char[] PASSWORD = "unused".toCharArray();

  private final Path folder;
  private final KeyPair keys = keys("EC");
  private final X500Name name = new X500Name("CN=Test authority " + serial());
  private final X509Certificate root;
  private final List<X509Certificate> intermediates = new ArrayList<>();
  private final Path file;

  /**
   * A certificate for servers and clients alike: {@code cert} has its chain, {@code key} PKCS#8.
   */
  public record Leaf(Path cert, Path key, X509Certificate certificate, KeyPair keys) {
    /** As a policy's {@code tls} takes it. */
    public String yaml() {
      return "{ cert: '" + cert + "', key: '" + key + "' }";
    }
  }

  public Authority(Path folder) {
    this.folder = folder;
    root = sign(name, keys, END);
    file = write("ca", pem(root));
  }

  private Authority(Authority parent) {
    folder = parent.folder;
    root = parent.root;
    file = parent.file;
    intermediates.add(parent.sign(name, keys, END));
    intermediates.addAll(parent.intermediates);
  }

  /** An authority under this one, whose leaves need their chain. */
  public Authority intermediate() {
    return new Authority(this);
  }

  /** The root certificate, for {@code ca} or curl's {@code --cacert}. */
  public Path file() {
    return file;
  }

  /** An ECDSA certificate for these host names and IP addresses. */
  public Leaf issue(String... names) {
    return issue(keys("EC"), END, names);
  }

  public Leaf issue(KeyPair subject, Instant until, String... names) {
    X509Certificate certificate = sign(new X500Name("CN=" + names[0]), subject, until, names);
    StringBuilder chain = new StringBuilder(pem(certificate));
    intermediates.forEach(issuer -> chain.append(pem(issuer)));
    String key = pem(call(() -> new JcaPKCS8Generator(subject.getPrivate(), null)));
    return new Leaf(write("cert", chain.toString()), write("key", key), certificate, subject);
  }

  /** For the JDK's clients: trusts this authority alone. */
  public SSLContext trusting() {
    return context(null);
  }

  /** For the JDK's servers and clients: trusts this authority alone, and shows this leaf. */
  public SSLContext context(Leaf own) {
    return call(
        () -> {
          KeyStore store = KeyStore.getInstance("JKS");
          store.load(null, null);
          store.setCertificateEntry("root", root);
          TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
          trust.init(store);
          if (own != null) {
            List<X509Certificate> chain = new ArrayList<>(List.of(own.certificate()));
            chain.addAll(intermediates);
            store.setKeyEntry(
                "own", own.keys().getPrivate(), PASSWORD, chain.toArray(X509Certificate[]::new));
          }
          KeyManagerFactory identity = KeyManagerFactory.getInstance("SunX509");
          identity.init(store, PASSWORD);
          SSLContext context = SSLContext.getInstance("TLS");
          context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
          return context;
        });
  }

  /** A new pair of the type {@code EC}, {@code P-521}, {@code RSA} or {@code Ed25519}. */
  public static KeyPair keys(String type) {
    return call(
        () -> {
          KeyPairGenerator generator =
              KeyPairGenerator.getInstance(type.equals("P-521") ? "EC" : type);
          if (!type.equals("Ed25519")) {
            generator.initialize(type.equals("RSA") ? 2048 : type.equals("EC") ? 256 : 521);
          }
          return generator.generateKeyPair();
        });
  }

  public static String pem(Object block) {
    return call(
        () -> {
          StringWriter text = new StringWriter();
          try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(block);
          }
          return text.toString();
        });
  }

  /** With no names, the certificate of an authority. */
  private X509Certificate sign(X500Name subject, KeyPair pair, Instant until, String... names) {
    return call(
        () -> {
          var builder =
              new JcaX509v3CertificateBuilder(
                  name, serial(), Date.from(START), Date.from(until), subject, pair.getPublic());
          builder.addExtension(
              Extension.basicConstraints, true, new BasicConstraints(names.length == 0));
          if (names.length > 0) {
            GeneralName[] all =
                Arrays.stream(names).map(Authority::general).toArray(GeneralName[]::new);
            builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(all));
          }
          var signer = new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate());
          return new JcaX509CertificateConverter().getCertificate(builder.build(signer));
        });
  }

  private static GeneralName general(String name) {
    boolean address = NetUtil.createByteArrayFromIpAddressString(name) != null;
    return new GeneralName(address ? GeneralName.iPAddress : GeneralName.dNSName, name);
  }

  private static BigInteger serial() {
    return new BigInteger(63, new SecureRandom());
  }

  private Path write(String kind, String text) {
    return call(() -> Files.writeString(Files.createTempFile(folder, kind, ".pem"), text));
  }

  private static <T> T call(Callable<T> step) {
    try {
      return step.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
