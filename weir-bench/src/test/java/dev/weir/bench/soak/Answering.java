package dev.weir.bench.soak;

import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.weir.bench.soak.Plan.Act;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.zip.CRC32;

/** A backend's side of one connection or stream: it books each request and follows its plan. */
final class Answering extends SimpleChannelInboundHandler<Object> {
  private final Ledger ledger;
  private final boolean sabotage;
  private final CRC32 sum = new CRC32();
  private HttpRequest request;
  private Plan plan;
  private long arrival;

  Answering(Ledger ledger, boolean sabotage) {
    this.ledger = ledger;
    this.sabotage = sabotage;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, Object message) {
    if (message instanceof ByteBuf tunnelled) {
      context.writeAndFlush(tunnelled.retain());
    }
    if (message instanceof HttpRequest head) {
      begin(context, head);
    }
    if (message instanceof HttpContent content) {
      sum.update(content.content().nioBuffer());
      if (content instanceof LastHttpContent && content.decoderResult().isSuccess()) {
        end(context);
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    context.close();
  }

  private void begin(ChannelHandlerContext context, HttpRequest head) {
    request = head;
    arrival = System.nanoTime();
    sum.reset();
    plan = Plan.parse(head.headers().get("x-plan", Plan.ORDINARY.toString()));
    if (head.headers().contains("x-counted")) {
      ledger.arrived(Key.parse(head.headers().get("x-counted")), id());
    }
    if (plan.act() == Act.READ_SLOWLY) {
      context.channel().config().setAutoRead(false);
      later(context, 300, () -> context.channel().config().setAutoRead(true));
    } else if (plan.act() == Act.ANSWER_EARLY) {
      answer(context);
    }
  }

  private void end(ChannelHandlerContext context) {
    if (request.method().equals(HttpMethod.POST)) {
      if (!Long.toString(sum.getValue()).equals(request.headers().get("x-sum"))) {
        ledger.fail(Check.ANSWERS, "a backend got another body than that of " + id());
      }
      Route route = Route.of(request.uri());
      if (!sabotage) {
        ledger.wrote(route, id());
      }
    }
    if (request.headers().contains("upgrade")) {
      HttpResponse yes =
          new DefaultFullHttpResponse(HTTP_1_1, HttpResponseStatus.SWITCHING_PROTOCOLS);
      yes.headers().set("connection", "upgrade").set("upgrade", "websocket").set("x-echo", id());
      context.writeAndFlush(yes);
      context.pipeline().remove(HttpServerCodec.class);
    } else if (plan.act() == Act.RESET) {
      Wire.reset(context.channel());
    } else if (plan.act() != Act.STAY_SILENT && plan.act() != Act.ANSWER_EARLY) {
      later(context, plan.delayMillis(), () -> answer(context));
    }
  }

  private void answer(ChannelHandlerContext context) {
    Act act = plan.act();
    String json = Bodies.json(id(), "", plan.bytes());
    String body = act == Act.EVENTS ? ("data: " + json + "\n\n").repeat(4) : json;
    HttpResponse head =
        new DefaultHttpResponse(HTTP_1_1, HttpResponseStatus.valueOf(act == Act.FAIL ? 500 : 200));
    head.headers()
        .set("content-type", act == Act.EVENTS ? "text/event-stream" : "application/json")
        .set("x-echo", sabotage && id().endsWith("77") ? "another" : id())
        .set("x-path", request.uri())
        .set("x-sum", Bodies.sum(body))
        .set("x-stay", arrival + " " + System.nanoTime());
    if (act == Act.EVENTS || plan.bytes() % 2 == 1) {
      head.headers().set("transfer-encoding", "chunked");
    } else {
      head.headers().set("content-length", body.length());
    }
    if (act == Act.ANSWER_AND_CLOSE) {
      head.headers().set("connection", "close");
    }
    context.write(head);
    if (act == Act.BREAK_OFF) {
      context.writeAndFlush(new DefaultHttpContent(bytes(body.substring(0, body.length() / 2))));
      later(context, plan.delayMillis(), () -> Wire.reset(context.channel()));
    } else {
      send(context, body, act == Act.EVENTS ? body.length() / 4 : body.length());
    }
  }

  private void send(ChannelHandlerContext context, String rest, int piece) {
    if (rest.length() > piece) {
      context.writeAndFlush(new DefaultHttpContent(bytes(rest.substring(0, piece))));
      later(context, 40, () -> send(context, rest.substring(piece), piece));
      return;
    }
    ChannelFuture sent = context.writeAndFlush(new DefaultLastHttpContent(bytes(rest)));
    if (plan.act() == Act.ANSWER_AND_CLOSE) {
      sent.addListener(ChannelFutureListener.CLOSE);
    }
  }

  private String id() {
    return request.headers().get("x-request-id", "none");
  }

  private static ByteBuf bytes(String text) {
    return Unpooled.wrappedBuffer(text.getBytes(US_ASCII));
  }

  private static void later(ChannelHandlerContext context, int millis, Runnable task) {
    context.executor().schedule(task, millis, MILLISECONDS);
  }
}
