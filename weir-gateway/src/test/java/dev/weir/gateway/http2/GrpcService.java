package dev.weir.gateway.http2;

import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A real gRPC server on loopback, whose messages are text. A method's name says what it does. */
final class GrpcService implements AutoCloseable {
  static final Metadata.Key<String> NOTE =
      Metadata.Key.of("x-note", Metadata.ASCII_STRING_MARSHALLER);

  private static final MethodDescriptor.Marshaller<String> TEXT =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(String text) {
          return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public String parse(InputStream bytes) {
          try {
            return new String(bytes.readAllBytes(), StandardCharsets.UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  /** Calls that the test answers itself. */
  final BlockingQueue<ServerCall<String, String>> held = new LinkedBlockingQueue<>();

  final AtomicInteger calls = new AtomicInteger();
  final AtomicInteger cancelled = new AtomicInteger();
  private final Server server;

  GrpcService() throws IOException {
    ServerServiceDefinition.Builder service = ServerServiceDefinition.builder("shop.Stock");
    for (String name : List.of("Echo", "Join", "Spell", "Fail", "FailLate", "Hold")) {
      service.addMethod(method(name), (call, headers) -> serve(name, call));
    }
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", 0))
            .addService(service.build())
            .build()
            .start();
  }

  static MethodDescriptor<String, String> method(String name) {
    return MethodDescriptor.newBuilder(TEXT, TEXT)
        .setType(MethodDescriptor.MethodType.UNKNOWN)
        .setFullMethodName("shop.Stock/" + name)
        .build();
  }

  String url() {
    return "http://127.0.0.1:" + server.getPort();
  }

  private ServerCall.Listener<String> serve(String name, ServerCall<String, String> call) {
    calls.incrementAndGet();
    if (!name.equals("Fail")) {
      call.sendHeaders(new Metadata());
    }
    if (name.equals("Hold")) {
      held.add(call);
    } else {
      call.request(Integer.MAX_VALUE);
    }
    StringBuilder joined = new StringBuilder();
    return new ServerCall.Listener<>() {
      @Override
      public void onMessage(String message) {
        switch (name) {
          case "Echo", "FailLate" -> call.sendMessage(message);
          case "Spell" -> List.of(message.split("")).forEach(call::sendMessage);
          default -> joined.append(message);
        }
      }

      @Override
      public void onHalfClose() {
        if (name.equals("Join")) {
          call.sendMessage(joined.toString());
        }
        Metadata trailers = new Metadata();
        trailers.put(NOTE, "noted");
        if (name.startsWith("Fail")) {
          call.close(Status.fromCodeValue(code(joined)).withDescription("no stock"), trailers);
        } else if (!name.equals("Hold")) {
          call.close(Status.OK, trailers);
        }
      }

      @Override
      public void onCancel() {
        cancelled.incrementAndGet();
      }
    };
  }

  /** A failing call's message may name its code. */
  private static int code(StringBuilder message) {
    return message.isEmpty() ? Status.Code.INTERNAL.value() : Integer.parseInt(message.toString());
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}
