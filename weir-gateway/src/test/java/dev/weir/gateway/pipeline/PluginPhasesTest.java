package dev.weir.gateway.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.plugin.Action;
import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Subrequest;
import dev.weir.plugin.UpstreamRequest;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PluginPhasesTest extends PluginFixture {
  @Test
  void aSubrequestsResultKeysALimit() throws IOException {
    Backend tenants =
        closing(new Backend()).answering(r -> Wire.response(200, r.target().substring(3, 4)));
    backend.answering(200, "ok");
    startWith(
        settings ->
            onRequest(
                context ->
                    Action.await(
                        context.send(
                            Subrequest.get(
                                settings.get(ScriptedFilters.TO),
                                "/" + context.request().query("t"))),
                        response -> {
                          context.setAttribute("tenant", response.bodyText());
                          return Action.CONTINUE;
                        })),
        "{ to: '" + tenants.url() + "/t' }",
        "limits: { l: { per: 'attribute:tenant', rate: 2/min } }");

    assertThat(Stream.of("a1", "a2", "a3", "b1").map(t -> ask("GET /api?t=" + t).status()))
        .containsExactly(200, 200, 429, 200);
    assertThat(tenants.connections()).isOne();
  }

  @Test
  void aSubrequestToADeadServerGivesTheFilterA502() throws IOException {
    startWith(
        settings ->
            onRequest(
                context ->
                    Action.await(
                        context.send(Subrequest.get(settings.get(ScriptedFilters.TO), "")),
                        response -> Action.respond(200, "got " + response.status()))),
        "{ to: 'http://127.0.0.1:" + Ports.free() + "' }",
        "");

    assertThat(ask("GET /api").body()).contains("got 502");
  }

  @Test
  void aNamedClientIsCountedByName() throws IOException {
    backend.answering(200, "ok");
    startWith(
        onRequest(
            context -> {
              context.setClient(context.request().query("c"));
              return Action.CONTINUE;
            }),
        "limits: { l: { per: client, rate: 1/min } }");

    assertThat(Stream.of("a", "b", "a").map(c -> ask("GET /api?c=" + c).status()))
        .containsExactly(200, 200, 429);
  }

  @Test
  void aRejectionReachesNoBackendAndIsCountedAsDenied() throws IOException {
    startWith(onRequest(context -> Action.respond(403, "no")));

    assertThat(statuses(2, "GET /api")).containsOnly(403);
    assertThat(backend.connections()).isZero();
    assertThat(metric("weir_requests_total", "outcome=denied")).isEqualTo(2);
  }

  @Test
  void aFiltersRejectionOfCredentialsIsChargedToTheAddress() throws IOException {
    startWith(
        onRequest(context -> Action.respond(401, "no")),
        "limits: { ip: { per: ip, rate: 2/min } }");

    assertThat(statuses(3, "GET /api")).containsExactly(401, 401, 429);
  }

  @Test
  void aBodyThatAFilterHasReadStillReachesTheBackend() throws IOException {
    backend.answering(request -> Wire.response(200, request.body()));
    startWith(
        onRequest(
            context ->
                Action.readBody(
                    body -> body[0] == 'y' ? Action.CONTINUE : Action.respond(403, "no"))),
        "max_buffer: 100kB");

    assertThat(post("/api", "y".repeat(90_000)).body()).hasSize(90_000);
    assertThat(post("/api", "n").status()).isEqualTo(403);
    assertThat(connect().ask("POST /api", "Content-Length: 200000").status()).isEqualTo(413);
  }

  @Test
  void theUpstreamsRequestCanBeChangedInEveryPart() throws IOException {
    backend.answering(200, "ok");
    startWith(
        new Filter() {
          @Override
          public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
            request.setMethod("PUT");
            request.setTarget("/v2?x=1");
            request.headers().set("X-User", "real");
            request.transformBody(() -> BodyTransformer.ofWhole(100, PluginFixture::upper));
            return Action.CONTINUE;
          }
        });

    connect().send(Wire.request("POST /api", "Content-Length: 2", "x_user: forged") + "hi").read();

    Message seen = backend.requests().get(0);
    assertThat(seen.line()).startsWith("PUT /v2?x=1 ");
    assertThat(seen.header("X-User")).isEqualTo("real");
    assertThat(seen.header("x_user")).isNull();
    assertThat(seen.body()).isEqualTo("HI");
  }

  @Test
  void aRequestWithNoBodyCanBeGivenOne() throws IOException {
    backend.answering(request -> Wire.response(200, request.body()));
    startWith(
        new Filter() {
          @Override
          public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
            request.setMethod("POST");
            request.setBody("new".getBytes(UTF_8));
            return Action.CONTINUE;
          }
        });

    assertThat(ask("GET /api").body()).isEqualTo("new");
    assertThat(post("/api", "the old one").body()).isEqualTo("new");
  }

  @Test
  void aWholeResponseIsTransformedAndKeepsALength() throws IOException {
    backend.answering(request -> Wire.response(200, "abc", "ETag: \"1\""));
    startWith(
        onResponse(response -> response.transformWholeBody(body -> "longer".getBytes(UTF_8))));

    Message response = ask("GET /api");

    assertThat(response.body()).isEqualTo("longer");
    assertThat(response.header("Content-Length")).isEqualTo("6");
    assertThat(response.header("ETag")).isEqualTo("W/\"1\"");
  }

  @Test
  void aResponseIsTransformedAsItStreams() throws Exception {
    startWith(
        onResponse(
            response ->
                response.transformBody(
                    (data, out) ->
                        out.accept(
                            UTF_8.encode(
                                UTF_8.decode(data).toString().toUpperCase(Locale.ROOT))))));
    Wire client = connect().send(Wire.request("GET /api"));
    Wire server = backend.accept();
    server.read();

    server.send("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\none");
    client.readHead();
    assertThat(client.chunk()).isEqualTo("ONE");
    server.send("two");
    assertThat(client.chunk()).isEqualTo("TWO");
    assertThat(client.chunk()).isEmpty();
  }

  @Test
  void weirsOwnRefusalsPassThroughOnResponse() throws IOException {
    startWith(
        onResponse(response -> response.headers().add("X-Origin", response.origin().name())),
        "limits: { none: { rate: 0/s } }");

    assertThat(ask("GET /api").header("X-Origin")).isEqualTo("GATEWAY");
  }

  @Test
  void aFilterCanBeTheFallback() throws IOException {
    backend.answering(503, "down");
    Backend spare = closing(new Backend()).answering(200, "spare");
    startWith(
        settings ->
            new Filter() {
              @Override
              public Action onFailure(FilterContext context, Failure failure) {
                return context.request().query("own") != null
                    ? Action.respond(200, failure.cause().name())
                    : Action.forwardTo(settings.get(ScriptedFilters.TO));
              }
            },
        "{ to: '" + spare.url() + "' }",
        "");

    assertThat(ask("GET /api?own").body()).contains("UPSTREAM_FAILED");
    assertThat(ask("GET /api").body()).isEqualTo("spare");
  }

  @Test
  void onCompleteRunsOnceEvenIfTheClientLeaves() throws Exception {
    List<Integer> ends = new CopyOnWriteArrayList<>();
    startWith(
        new Filter() {
          @Override
          public void onComplete(FilterContext context, int status) {
            ends.add(status);
          }
        });
    Wire client = connect().send(Wire.request("GET /api"));
    backend.accept().read();

    client.close();

    awaitMetric(1, "weir_requests_total", "outcome=cancelled");
    Await.until("the filter has been told", () -> ends.equals(List.of(0)));
  }

  @Test
  void aReloadKeepsAFilterWhileItsSettingsStay() throws Exception {
    AtomicInteger made = new AtomicInteger();
    startWith(
        settings -> {
          int number = made.incrementAndGet();
          return onRequest(context -> Action.respond(200 + number, ""));
        },
        "{ key: one }",
        "");

    gateway.apply(policy(routes("{ key: one }", "max_buffer: 2MB")));
    assertThat(ask("GET /api").status()).isEqualTo(201);
    gateway.apply(policy(routes("{ key: two }", "")));
    assertThat(ask("GET /api").status()).isEqualTo(202);
  }
}
