package dev.weir.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.AsymmetricJWK;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.KeyOperation;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.weir.loader.value.PublicKeyTypes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Where an issuer publishes its keys. One thread uses it. No message repeats its URL. */
final class JwksEndpoint {
  private static final int MAX_BYTES = 1 << 20;
  private static final int TIMEOUT_SECONDS = 5;

  /** What X.509 puts before the 32 bytes of an Ed25519 key. */
  private static final String ED25519_PREFIX = "302a300506032b6570032100";

  private final URI url;
  private @Nullable HttpClient http;

  JwksEndpoint(URI url) {
    this.url = url;
  }

  /** The keys that can verify a signature. Any others in the set are passed over. */
  List<JwtVerificationKey> fetch() throws IOException {
    Map<String, Object>[] entries;
    try {
      entries = JSONObjectUtils.getJSONObjectArray(JSONObjectUtils.parse(download()), "keys");
    } catch (ParseException e) {
      throw new IOException("the response is not a key set in JSON", e);
    }
    if (entries == null) {
      throw new IOException("the response has no 'keys'; 'jwks' takes the issuer's jwks_uri");
    }
    List<JwtVerificationKey> keys = new ArrayList<>();
    for (Map<String, Object> entry : entries) {
      JwtVerificationKey key = entry == null ? null : usable(entry);
      if (key != null) {
        keys.add(key);
      }
    }
    if (keys.isEmpty() && entries.length > 0) {
      throw new IOException("none is a signing key of RSA with 2048 bits or more, EC or Ed25519");
    }
    return keys;
  }

  private static @Nullable JwtVerificationKey usable(Map<String, Object> entry) {
    try {
      JWK jwk = JWK.parse(entry);
      boolean signs =
          (jwk.getKeyUse() == null || KeyUse.SIGNATURE.equals(jwk.getKeyUse()))
              && (jwk.getKeyOperations() == null
                  || jwk.getKeyOperations().contains(KeyOperation.VERIFY));
      boolean weak = jwk instanceof RSAKey && jwk.size() < PublicKeyTypes.MIN_RSA_BITS;
      if (!signs || weak || !(jwk instanceof AsymmetricJWK pair)) {
        return null;
      }
      HexFormat hex = HexFormat.of();
      PublicKey key =
          pair instanceof OctetKeyPair edwards
              ? PublicKeyTypes.fromDer(
                  hex.parseHex(ED25519_PREFIX + hex.formatHex(edwards.getDecodedX())))
              : pair.toPublicKey();
      return new JwtVerificationKey(
          jwk.getKeyID(), Objects.toString(jwk.getAlgorithm(), null), key);
    } catch (ParseException | JOSEException | GeneralSecurityException unusable) {
      return null;
    }
  }

  private String download() throws IOException {
    if (http == null) {
      http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    Future<HttpResponse<Void>> call =
        http.sendAsync(
            HttpRequest.newBuilder(url).header("Accept", "application/json, */*").build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part -> part.ifPresent(bytes -> append(body, bytes))));
    try {
      int status = call.get(TIMEOUT_SECONDS, TimeUnit.SECONDS).statusCode();
      if (status != 200) {
        throw new IOException("the response has status " + status);
      }
      return body.toString(UTF_8);
    } catch (TimeoutException e) {
      throw new IOException("no complete response came in " + TIMEOUT_SECONDS + " seconds", e);
    } catch (ExecutionException e) {
      throw new IOException(
          body.size() > MAX_BYTES ? "the response is over 1 MB" : describe(e.getCause()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } finally {
      call.cancel(true);
    }
  }

  private static String describe(@Nullable Throwable failure) {
    if (failure instanceof ConnectException) {
      return failure.getCause() instanceof UnresolvedAddressException
          ? "its host has no address"
          : "no connection can be made";
    }
    String cause = failure == null ? null : failure.getMessage();
    return (failure instanceof SSLException ? "TLS failed: " : "the call failed: ") + cause;
  }

  private static void append(ByteArrayOutputStream body, byte[] bytes) {
    body.writeBytes(bytes);
    if (body.size() > MAX_BYTES) {
      throw new IllegalStateException("too large");
    }
  }
}
