package dev.weir.gateway.http2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.testkit.Await;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** grpc-java as the caller and as the server. */
class GrpcTest extends GatewayFixture {
  private GrpcService service;
  private ManagedChannel channel;

  /** A call as its client sees it. */
  private final class Call extends ClientCall.Listener<String> {
    final ClientCall<String, String> out;
    final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    final CompletableFuture<Status> status = new CompletableFuture<>();
    volatile Metadata trailers;
    volatile boolean hadHead;

    Call(String method) {
      out = channel.newCall(GrpcService.method(method), CallOptions.DEFAULT);
      out.start(this, new Metadata());
    }

    Call finish(String... sent) {
      out.request(Integer.MAX_VALUE);
      List.of(sent).forEach(out::sendMessage);
      out.halfClose();
      status.join();
      return this;
    }

    Status.Code code() {
      return status.join().getCode();
    }

    @Override
    public void onHeaders(Metadata headers) {
      hadHead = true;
    }

    @Override
    public void onMessage(String message) {
      messages.add(message);
    }

    @Override
    public void onClose(Status closed, Metadata trailers) {
      this.trailers = trailers;
      status.complete(closed);
    }
  }

  @Test
  void aMethodThatDoesNotExistIsNoFailure() throws Exception {
    startWith("breaker: { open_when: [{ consecutive_failures: 5 }] }");
    for (int i = 0; i < 6; i++) {
      assertThat(new Call("Absent").finish("a").code()).isEqualTo(Status.Code.UNIMPLEMENTED);
    }
    assertThat(metric("weir_breaker_calls_total", "result=failure")).isZero();
  }

  private void startWith(String routeSettings) throws IOException {
    service = closing(new GrpcService());
    start("routes: { api: { path: /**, to: '%s', %s } }".formatted(service.url(), routeSettings));
    channel =
        Grpc.newChannelBuilderForAddress("127.0.0.1", port(), InsecureChannelCredentials.create())
            .disableRetry()
            .build();
    closing(channel::shutdownNow);
  }

  @Test
  void unaryAndStreamingCallsCrossWithTheirTrailers() throws Exception {
    startWith("");
    Call unary = new Call("Echo").finish("hi");
    assertThat(unary.code()).isEqualTo(Status.Code.OK);
    assertThat(unary.messages).containsExactly("hi");
    assertThat(unary.trailers.get(GrpcService.NOTE)).isEqualTo("noted");
    assertThat(new Call("Spell").finish("abc").messages).containsExactly("a", "b", "c");
    assertThat(new Call("Join").finish("a", "b", "c").messages).containsExactly("abc");
  }

  @Test
  void eachMessageOfAConversationArrivesBeforeTheNextIsSent() throws Exception {
    startWith("");
    Call call = new Call("Echo");
    Await.until("the server has spoken first", () -> call.hadHead);
    for (String word : List.of("one", "", "x".repeat(3_000_000), "four")) {
      call.out.request(1);
      call.out.sendMessage(word);
      assertThat(call.messages.take().equals(word)).isTrue();
    }
    assertThat(call.finish().code()).isEqualTo(Status.Code.OK);
  }

  @Test
  void aTrailersOnlyAnswerStaysOne() throws Exception {
    startWith("");
    Call call = new Call("Fail").finish("5");
    assertThat(call.code()).isEqualTo(Status.Code.NOT_FOUND);
    assertThat(call.status.join().getDescription()).isEqualTo("no stock");
    assertThat(call.hadHead).isFalse();
  }

  @Test
  void manyCancelledCallsEachReachTheServerAndSpareTheConnection() throws Exception {
    startWith("");
    Call lasting = new Call("Echo");
    for (int round = 0; round < 11; round++) {
      List<Call> calls = new ArrayList<>();
      while (calls.size() < 100) {
        calls.add(new Call("Hold"));
      }
      Await.until("all are answered", () -> calls.stream().allMatch(call -> call.hadHead));
      calls.forEach(call -> call.out.cancel("enough", null));
    }
    Await.until("the server has heard", () -> service.cancelled.get() == 1100);
    assertThat(lasting.finish("still").messages).containsExactly("still");
  }

  @Test
  void aServerThatGoesEndsItsCalls() throws Exception {
    startWith("");
    Call call = new Call("Hold");
    Await.until("the call is answered", () -> call.hadHead);
    service.close();
    assertThat(call.code()).isEqualTo(Status.Code.UNAVAILABLE);
  }

  @Test
  void aStalledCallHoldsBackItsSenderAndNoOtherCall() throws Exception {
    startWith("max_body: 1GB");
    Call call = new Call("Hold");
    ServerCall<String, String> served = service.held.take();
    String message = "x".repeat(250_000);
    int up = 0;
    int down = 0;
    // Each call between gives what is under way the time to move.
    for (int i = 0; i < 120; i++) {
      if (call.out.isReady()) {
        call.out.sendMessage(message);
        up++;
      }
      if (served.isReady()) {
        served.sendMessage(message);
        down++;
      }
      assertThat(new Call("Echo").finish("hi").messages).containsExactly("hi");
    }
    assertThat(up).isBetween(1, 60);
    assertThat(down).isBetween(1, 60);

    served.request(Integer.MAX_VALUE);
    Await.until("the upload moves again", call.out::isReady);
    served.close(Status.OK, new Metadata());
    assertThat(call.finish().messages).hasSize(down);
    assertThat(call.code()).isEqualTo(Status.Code.OK);
  }

  /** envoy 4660. */
  @Test
  void aCallOverItsLimitIsResourceExhausted() throws Exception {
    startWith("limits: { calls: { rate: 1/min } }");
    assertThat(new Call("Echo").finish("hi").code()).isEqualTo(Status.Code.OK);
    assertThat(new Call("Echo").finish("hi").code()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
    assertThat(service.calls).hasValue(1);
  }

  /** envoy 4660. */
  @Test
  void theBreakerCountsACallThatFailsInItsTrailers() throws Exception {
    startWith("breaker: { open_when: [{ consecutive_failures: 2 }] }");
    for (int i = 0; i < 3; i++) {
      assertThat(new Call("Fail").finish("5").code()).isEqualTo(Status.Code.NOT_FOUND);
    }
    for (int i = 0; i < 2; i++) {
      Call failed = new Call("FailLate").finish("part");
      assertThat(failed.messages).containsExactly("part");
      assertThat(failed.code()).isEqualTo(Status.Code.INTERNAL);
    }
    assertThat(new Call("Echo").finish("hi").code()).isEqualTo(Status.Code.UNAVAILABLE);
    assertThat(service.calls).hasValue(5);
  }
}
