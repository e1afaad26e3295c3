package dev.weir.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Blocking requests to a registry. Unlike {@code HttpClient}, this needs no thread of its own. It
 * follows no redirect, which could take credentials elsewhere, and its messages quote no URL.
 */
final class ServiceRegistryClient {
  private static final int CONNECT_MILLIS = 2000;
  private static final int READ_MILLIS = 4000;
  private static final long BODY_NANOS = TimeUnit.SECONDS.toNanos(30);
  private static final int MAX_BYTES = 16 << 20;

  /** Only a 200's body is read. */
  @SuppressWarnings("ArrayRecordComponent")
  record RegistryResponse(int status, byte[] body) {
    boolean isDenied() {
      return status == 401 || status == 403;
    }

    ServiceRegistryJson json() throws IOException {
      if (status != 200) {
        throw new IOException(
            "it responded with " + status + (isDenied() ? "; check the credentials" : ""));
      }
      return ServiceRegistryJson.parse(body);
    }
  }

  private ServiceRegistryClient() {}

  /** The URL without a last slash, and with the registry's usual path if it has none. */
  static String base(String url, String usualPath) {
    String base = url.replaceFirst("/+$", "");
    return base.indexOf('/', base.indexOf("://") + 3) < 0 ? base + usualPath : base;
  }

  static String encode(@Nullable String text) {
    return text == null ? "" : URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  static RegistryResponse get(String url, @Nullable String authorization) throws IOException {
    return send(url, authorization, null);
  }

  static RegistryResponse post(String url, String form) throws IOException {
    return send(url, null, form);
  }

  private static RegistryResponse send(
      String url, @Nullable String authorization, @Nullable String form) throws IOException {
    HttpURLConnection call =
        (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
    call.setConnectTimeout(CONNECT_MILLIS);
    call.setReadTimeout(READ_MILLIS);
    call.setInstanceFollowRedirects(false);
    call.setRequestProperty("Accept", "application/json");
    call.setRequestProperty("User-Agent", "weir");
    if (authorization != null) {
      call.setRequestProperty("Authorization", authorization);
    }
    RegistryResponse response;
    try {
      if (form != null) {
        call.setDoOutput(true);
        try (OutputStream out = call.getOutputStream()) {
          out.write(form.getBytes(UTF_8));
        }
      }
      int status = call.getResponseCode();
      response = new RegistryResponse(status, status == 200 ? bodyOf(call) : new byte[0]);
    } catch (IOException e) {
      call.disconnect();
      throw new IOException(describe(e), e);
    }
    if (response.status != 200) {
      call.disconnect();
    }
    if (response.body.length > MAX_BYTES) {
      throw new IOException("its response is over 16 MB");
    }
    return response;
  }

  private static byte[] bodyOf(HttpURLConnection call) throws IOException {
    long start = System.nanoTime();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    byte[] part = new byte[8192];
    try (InputStream in = call.getInputStream()) {
      for (int size = in.read(part); size >= 0 && body.size() <= MAX_BYTES; size = in.read(part)) {
        if (System.nanoTime() - start > BODY_NANOS) {
          throw new SocketTimeoutException();
        }
        body.write(part, 0, size);
      }
    }
    return body.toByteArray();
  }

  private static String describe(IOException failure) {
    if (failure instanceof UnknownHostException) {
      return "its name is unknown";
    }
    if (failure instanceof SocketTimeoutException) {
      return "it did not respond in time";
    }
    if (failure instanceof SSLException) {
      return "the TLS handshake failed; check that the JVM trusts its certificate";
    }
    return failure instanceof ConnectException
        ? "it cannot be connected to"
        : "the connection to it broke";
  }
}
