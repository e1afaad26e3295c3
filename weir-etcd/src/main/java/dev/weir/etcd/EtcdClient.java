package dev.weir.etcd;

import dev.weir.plugin.policy.PolicyStoreSettings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/** Calls to etcd: each goes to the member that responded last, then to the others in turn. */
final class EtcdClient {
  /** A response that any member would give, so no other is asked. */
  private static final class EtcdRefusedException extends IOException {
    EtcdRefusedException(String message) {
      super(message);
    }
  }

  private static final int OK = 200;

  private final PolicyStoreSettings settings;
  private final HttpClient http;
  private volatile int member;

  /** Null until logged in; empty if etcd wants no login. */
  private volatile @Nullable String token;

  EtcdClient(PolicyStoreSettings settings) {
    this.settings = settings;
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(settings.timeout());
    http = (settings.tls() == null ? builder : builder.sslContext(settings.tls())).build();
  }

  /** A call that fails may still have had its effect. */
  EtcdJson call(String path, Map<String, ?> body) throws IOException {
    List<String> faults = new ArrayList<>();
    int first = member;
    for (int i = 0; i < settings.endpoints().size(); i++) {
      int index = (first + i) % settings.endpoints().size();
      URI endpoint = settings.endpoints().get(index);
      try {
        EtcdJson response = callLoggedIn(endpoint, path, body);
        member = index;
        return response;
      } catch (EtcdRefusedException | InterruptedIOException e) {
        throw e;
      } catch (IOException e) {
        faults.add(endpoint + " (" + e.getMessage() + ")");
      }
    }
    throw new IOException("cannot reach etcd at " + String.join(", ", faults));
  }

  private EtcdJson callLoggedIn(URI endpoint, String path, Map<String, ?> body) throws IOException {
    PolicyStoreSettings.Login login = settings.login();
    if (login == null) {
      return post(endpoint, path, body, null);
    }
    String known = token;
    if (known == null) {
      return logInAndPost(endpoint, path, body, login);
    }
    try {
      return post(endpoint, path, body, known);
    } catch (EtcdRefusedException e) {
      // A token expires, and a restart or any change of etcd's users ends it.
      return logInAndPost(endpoint, path, body, login);
    }
  }

  private EtcdJson logInAndPost(
      URI endpoint, String path, Map<String, ?> body, PolicyStoreSettings.Login login)
      throws IOException {
    Map<String, ?> user = Map.of("name", login.user(), "password", login.password());
    String fresh;
    try {
      fresh = post(endpoint, "/v3/auth/authenticate", user, null).at("token").text();
    } catch (EtcdRefusedException refused) {
      // Clients are given their passwords before a cluster starts to ask for them.
      token = "";
      try {
        return post(endpoint, path, body, null);
      } catch (EtcdRefusedException e) {
        throw new EtcdRefusedException("etcd refused the password of " + login.user());
      }
    }
    token = fresh;
    return post(endpoint, path, body, fresh);
  }

  private EtcdJson post(URI endpoint, String path, Map<String, ?> body, @Nullable String token)
      throws IOException {
    AtomicInteger status = new AtomicInteger(OK);
    var call =
        http.sendAsync(
            request(endpoint, path, body, token),
            head -> {
              status.set(head.statusCode());
              return HttpResponse.BodySubscribers.ofByteArray();
            });
    try {
      // A request's own timeout ends with the headers, and a link can fall silent after them.
      EtcdJson response =
          EtcdJson.parse(call.get(settings.timeout().toMillis(), TimeUnit.MILLISECONDS).body());
      if (status.get() != OK || !response.at("header").isPresent()) {
        throw failure(status.get(), token);
      }
      return response;
    } catch (TimeoutException e) {
      throw new IOException("no response in time", e);
    } catch (ExecutionException e) {
      throw status.get() == OK ? new IOException(why(e), e) : failure(status.get(), token);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    } finally {
      call.cancel(true);
    }
  }

  /**
   * The status is all there is: etcd's errors end in a trailer, on which the JDK drops the body.
   */
  private static IOException failure(int status, @Nullable String token) {
    String refused = "etcd refused with status " + status + ": ";
    return switch (status) {
      case 400, 401, 412 ->
          new EtcdRefusedException(
              refused
                  + (token == null
                      ? "does it want --etcd-user, or https?"
                      : "is the policy over its --max-request-bytes,"
                          + " or has the client certificate a common name?"));
      case 403 -> new EtcdRefusedException(refused + "this user may not do that under this prefix");
      case 404 ->
          new IOException(
              "status 404; etcd's JSON gateway is off, or this is not the client port of etcd 3.4"
                  + " or later. Set enable-grpc-gateway: true in etcd's configuration");
      case 429 -> new EtcdRefusedException(refused + "it is out of space, or overloaded");
      default ->
          new IOException(
              status >= 500 || status == 408
                  ? "status " + status + "; has the cluster a leader?"
                  : "status " + status + "; is this the client port of etcd 3.4 or later?");
    };
  }

  /**
   * Waits until the key changes after this revision, the watch ends, or the timeout has passed.
   * Weir then reads again, which is all that a compaction or a silent link calls for.
   */
  void awaitChange(String key, long revision) throws InterruptedException {
    Map<String, ?> body =
        Map.of(
            "create_request", Map.of("key", EtcdJson.encode(key), "start_revision", revision + 1));
    HttpRequest request = request(settings.endpoints().get(member), "/v3/watch", body, token);
    EtcdWatchStream lines = new EtcdWatchStream();
    var call = http.sendAsync(request, BodyHandlers.fromLineSubscriber(lines));
    try {
      call.whenComplete((response, failure) -> lines.onComplete());
      lines.await(settings.timeout());
    } finally {
      call.cancel(true);
    }
  }

  private static HttpRequest request(
      URI endpoint, String path, Map<String, ?> body, @Nullable String token) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(endpoint.resolve(path))
            .POST(BodyPublishers.ofString(JSON.std.asString(body)));
    if (token != null && !token.isEmpty()) {
      request.header("Authorization", token);
    }
    return request.build();
  }

  private static String why(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UnresolvedAddressException) {
        return "no such host";
      } else if (cause instanceof HttpTimeoutException) {
        return "no response in time";
      } else if (cause instanceof SSLException) {
        return String.valueOf(cause.getMessage()).contains("PKIX path building")
            ? "its certificate is not trusted; give --etcd-ca"
            : "TLS: " + cause.getMessage();
      }
    }
    return failure.getCause() instanceof ConnectException
        ? "no connection"
        : "the connection broke; does it want https, or a client certificate?";
  }
}
