package dev.weir.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.testkit.Await;
import io.grpc.CallOptions;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessRulesTest extends AccessFixture {
  private static final String OPS =
      """
      routes:
        ops: { path: /api/ops/**, to: BACKEND, allow: { ips: [10.0.0.0/8] } }
        item: { path: "/shop/{id}", to: BACKEND }
        shop: { path: /shop/**, to: BACKEND, auth: api_key }
        delete: { path: /files/**, methods: [DELETE], to: BACKEND, auth: api_key }
        beta: { path: /**, headers: { X-Beta: "1" }, to: BACKEND, auth: jwt }
        all: { path: /**, to: BACKEND }
      """;

  private static final List<String> SPELLINGS =
      List.of(
          "/api/ops",
          "/API/Ops/x",
          "//api//ops/",
          "/api;a=1/ops;b",
          "/api/%6fps",
          "/x/../api/ops",
          "/x/%2e%2e/api/ops",
          "/api%2Fops",
          "/api\\ops",
          "/api/ops%0A",
          "/x/..;/api/ops",
          "/x/..%2fapi/ops",
          "/shop/admin%2Fusers");

  @TempDir Path folder;

  @Test
  void allKeysOfEveryAllowMustHoldAndAnyKeyOfADenyRefuses() throws Exception {
    serve(
        """
        deny: { ips: [10.9.0.0/16], claims: { roles: banned } }
        groups: { office: { allow: { ips: [10.0.0.0/8] } } }
        routes:
          api:
            to: BACKEND
            group: office
            auth: jwt
            allow: { plans: [pro], claims: { scope: [orders.write, admin] } }
        """);
    String good = bearer("'sub':'acme','scope':'read orders.write'");

    assertThat(status("GET /", from("10.0.0.1"), good)).isEqualTo(200);
    assertThat(status("GET /", from("11.0.0.1"), good)).isEqualTo(403);
    assertThat(status("GET /", from("::ffff:10.9.0.1"), good)).isEqualTo(403);
    assertThat(status("GET /", good)).as("a proxy that names no client").isEqualTo(403);
    for (String claims :
        List.of(
            "'sub':'hobby','scope':'admin'",
            "'sub':'acme','scope':'orders.writer'",
            "'sub':'acme','scope':['x,admin']",
            "'sub':'acme'",
            "'sub':'acme','scope':'admin','roles':['a','banned']")) {
      assertThat(status("GET /", from("10.0.0.1"), "X-Name: acme", bearer(claims)))
          .as(claims)
          .isEqualTo(403);
    }
    assertThat(metric("weir_requests_total", "outcome=denied")).isEqualTo(8);
  }

  @Test
  void aDeniedClientCannotHideBehindASecondName() throws IOException {
    serveRoute("deny: { clients: hobby }");

    assertThat(status("GET /", PRO_KEY)).isEqualTo(200);
    assertThat(status("GET /", FREE_KEY, PRO_KEY)).isEqualTo(403);
  }

  @Test
  void noSpellingGetsAroundARule() throws IOException {
    serve(OPS);

    for (String target : SPELLINGS) {
      assertThat(status("GET " + target)).as(target).isIn(400, 401, 403);
      assertThat(status("GET " + target, "Connection: Upgrade", "Upgrade: websocket"))
          .as(target)
          .isIn(400, 401, 403);
    }
    assertThat(status("GET http://shop.test/api/ops")).isEqualTo(403);
    assertThat(status("delete /files/1")).isEqualTo(401);
    assertThat(status("POST /files/1", "X-HTTP-Method-Override: delete")).isEqualTo(401);
    assertThat(status("POST /files/1?_method=DELETE")).isEqualTo(401);
    assertThat(status("POST /files/1?.method=DELETE")).isEqualTo(401);
    assertThat(status("POST /files/1", "X_HTTP-Method_Override: delete")).isEqualTo(401);
    assertThat(status("GET /", "x_original_url: /api/ops")).isEqualTo(403);
    assertThat(status("GET /", "X-Original-URL: /api/ops")).isEqualTo(403);
    assertThat(status("GET /", "X-Beta: 0", "X-Beta: 1")).isEqualTo(401);

    assertThat(status("GET /shop/a/b", PRO_KEY, from("10.0.0.1"), "X-Rewrite-URL: /api/ops"))
        .as("two sets of rules")
        .isEqualTo(400);
    assertThat(backend.requests()).isEmpty();
    assertThat(status("GET /shop/a%2Fb", PRO_KEY)).isEqualTo(200);
    assertThat(status("POST /files/1")).isEqualTo(200);
  }

  @Test
  void aRedirectMeetsOnlyItsOwnRules() throws IOException {
    serve(OPS + "  tls: { scheme: http, redirect: 'https://{host}{uri}' }\n");

    assertThat(status("GET /api/ops")).isEqualTo(308);
    assertThat(status("GET /api%2Fops", "X-Forwarded-Proto: https")).isEqualTo(403);
  }

  @Test
  void grpcGetsItsOwnCodesOverHttp2() throws IOException {
    serve(OPS);
    ManagedChannel channel =
        Grpc.newChannelBuilderForAddress("127.0.0.1", port(), InsecureChannelCredentials.create())
            .build();
    closing(channel::shutdownNow);

    assertThat(call(channel, "API/%6fps")).isEqualTo(Status.Code.PERMISSION_DENIED);
    assertThat(call(channel, "shop/a/b")).isEqualTo(Status.Code.UNAUTHENTICATED);
    for (String target : SPELLINGS) {
      assertThat(call(channel, target.substring(1)))
          .as(target)
          .isIn(Status.Code.PERMISSION_DENIED, Status.Code.UNAUTHENTICATED, Status.Code.INTERNAL);
    }
    assertThat(backend.connections()).isZero();
  }

  @Test
  void aBlocklistIsFollowedAndABadOneChangesNothing() throws IOException {
    Path list = Files.writeString(folder.resolve("list"), "192.0.2.0/24\n");
    serveRoute("deny: { ips_file: " + list + " }");
    assertThat(status("GET /", from("192.0.2.1"))).isEqualTo(403);

    Files.writeString(list, "2001:db8::/32\n", StandardOpenOption.APPEND);
    Await.until("it is blocked", () -> status("GET /", from("2001:db8::1")) == 403);

    assertThatThrownBy(() -> gateway.apply(policy("deny: { ips_file: /absent }\n" + PLAIN)))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("/absent does not exist");
    assertThat(status("GET /", from("192.0.2.1"))).isEqualTo(403);
  }

  private static Status.Code call(ManagedChannel channel, String path) {
    MethodDescriptor.Marshaller<InputStream> bytes =
        new MethodDescriptor.Marshaller<>() {
          @Override
          public InputStream stream(InputStream value) {
            return value;
          }

          @Override
          public InputStream parse(InputStream stream) {
            return stream;
          }
        };
    MethodDescriptor<InputStream, InputStream> method =
        MethodDescriptor.newBuilder(bytes, bytes)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName(path)
            .build();
    return Status.fromThrowable(
            catchThrowable(
                () ->
                    ClientCalls.blockingUnaryCall(
                        channel, method, CallOptions.DEFAULT, InputStream.nullInputStream())))
        .getCode();
  }
}
