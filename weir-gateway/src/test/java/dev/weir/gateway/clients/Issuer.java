package dev.weir.gateway.clients;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs tokens with the JDK alone, and publishes keys on loopback. JSON is written with '. */
public final class Issuer implements AutoCloseable {
  public static final Signer RSA = new Signer("r1", "RS256", "SHA256withRSA", "RSA", 2048);
  static final Signer NEXT_RSA = new Signer("r2", "RS256", "SHA256withRSA", "RSA", 2048);
  static final Signer EC = new Signer("e1", "ES256", "SHA256withECDSAinP1363Format", "EC", 256);
  static final Signer EDWARDS = new Signer("d1", "EdDSA", "Ed25519", "Ed25519", 255);

  public record Signer(String id, String algorithm, String jdkName, KeyPair pair) {
    Signer(String id, String algorithm, String jdkName, String type, int bits) {
      this(id, algorithm, jdkName, generate(type, bits));
    }

    public String sign(String claims) throws GeneralSecurityException {
      return sign("{'alg':'%s','kid':'%s'}".formatted(algorithm, id), claims);
    }

    String sign(String header, String claims) throws GeneralSecurityException {
      Signature signature = Signature.getInstance(jdkName);
      signature.initSign(pair.getPrivate());
      signature.update(unsigned(header, claims).getBytes(UTF_8));
      return unsigned(header, claims) + "." + base64(signature.sign());
    }

    String pem() {
      return "-----BEGIN PUBLIC KEY-----\r\n%s\r\n-----END PUBLIC KEY-----\r\n"
          .formatted(Base64.getMimeEncoder().encodeToString(pair.getPublic().getEncoded()));
    }

    String jwk() {
      String start = "{'kid':'" + id + "',";
      if (pair.getPublic() instanceof RSAPublicKey rsa) {
        return start + "'kty':'RSA','e':'AQAB','n':'" + number(rsa.getModulus(), 256) + "'}";
      }
      if (pair.getPublic() instanceof ECPublicKey ec) {
        return start
            + "'kty':'EC','crv':'P-256','x':'%s','y':'%s'}"
                .formatted(number(ec.getW().getAffineX(), 32), number(ec.getW().getAffineY(), 32));
      }
      byte[] point = Arrays.copyOfRange(pair.getPublic().getEncoded(), 12, 44);
      return start + "'kty':'OKP','crv':'Ed25519','x':'" + base64(point) + "'}";
    }
  }

  final AtomicInteger fetches = new AtomicInteger();
  volatile int status = 200;
  volatile String body = "";

  /** No answer leaves until this is done. */
  volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  public Issuer() throws IOException {
    server.createContext(
        "/keys",
        exchange -> {
          fetches.incrementAndGet();
          gate.join();
          try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
          }
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/keys";
  }

  /** Beside keys that are of no use, as real sets have. */
  public void publish(Signer... signers) {
    StringBuilder keys = new StringBuilder("{'kty':'new'},{'kty':'oct','kid':'s','k':'c2VjcmV0'}");
    Arrays.stream(signers).forEach(signer -> keys.append(',').append(signer.jwk()));
    body = "{'keys':[" + keys + "]}";
  }

  public static String hmac(byte[] secret, String claims) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret, "HmacSHA256"));
    String unsigned = unsigned("{'alg':'HS256'}", claims);
    return unsigned + "." + base64(mac.doFinal(unsigned.getBytes(UTF_8)));
  }

  static String unsigned(String header, String claims) {
    return base64(header.replace('\'', '"').getBytes(UTF_8))
        + "."
        + base64(claims.replace('\'', '"').getBytes(UTF_8));
  }

  @Override
  public void close() {
    gate.complete(null);
    server.stop(0);
  }

  private static String base64(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  private static String number(BigInteger value, int bytes) {
    return base64(HexFormat.of().parseHex(String.format("%0" + 2 * bytes + "x", value)));
  }

  private static KeyPair generate(String type, int bits) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(type);
      generator.initialize(bits);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}
