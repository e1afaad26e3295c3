package dev.weir.gateway.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.engine.Plan;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.metrics.MetricsPage;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.Service;
import dev.weir.policy.Serving;
import dev.weir.request.Target;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Answers the admin port, on a loop of its own so that a scrape never holds up traffic. */
public final class AdminService implements Service {
  private static final Answer OK =
      new Answer(HttpResponseStatus.OK, "text/plain; charset=utf-8", AsciiString.of("ok\n"));

  private final Supplier<Plan> plan;
  private final Meters meters;
  private final BooleanSupplier ready;

  public AdminService(Supplier<Plan> plan, Meters meters, BooleanSupplier ready) {
    this.plan = plan;
    this.meters = meters;
    this.ready = ready;
  }

  @Override
  public void serve(RequestHead request, CallerStream caller) {
    Target target = Target.parse(request.target());
    Answer answer =
        switch (target == null || !request.isSafe() ? "" : target.path()) {
          case "/healthz" -> OK;
          case "/readyz" -> ready.getAsBoolean() ? OK : Problem.NOT_READY.answer();
          case "/metrics" -> metrics(caller.loop().now());
          default -> (mayRead(request) ? Problem.NO_ROUTE : Problem.NO_TOKEN).answer();
        };
    answer.send(caller);
  }

  private boolean mayRead(RequestHead request) {
    Serving.Admin admin = plan.get().policy().serving().admin();
    if (admin == null || isLoopback(admin.listen().host())) {
      return true;
    }
    String sent = request.headers().get(HttpHeaderNames.AUTHORIZATION, "");
    return admin.token() != null
        && MessageDigest.isEqual(
            sent.getBytes(ISO_8859_1), ("Bearer " + admin.token()).getBytes(UTF_8));
  }

  private static boolean isLoopback(String host) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
    return address == null ? host.equals("localhost") : address.isLoopbackAddress();
  }

  private Answer metrics(long now) {
    byte[] page = MetricsPage.render(meters, plan.get(), now);
    return new Answer(HttpResponseStatus.OK, MetricsPage.MEDIA_TYPE, new AsciiString(page, false));
  }
}
