package dev.weir.spring;

import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.catalina.Container;
import org.apache.catalina.Valve;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.RemoteIpValve;
import org.apache.catalina.valves.ValveBase;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.tomcat.TomcatWebServerFactory;

/** Keeps the real peer and {@code X-Forwarded-For}, if a later valve is to rewrite them. */
final class PeerAddressValve extends ValveBase {
  private @Nullable Valve rewriter;

  private PeerAddressValve() {
    super(true);
  }

  static void addTo(TomcatWebServerFactory tomcat) {
    List<Valve> valves = new ArrayList<>(tomcat.getEngineValves());
    valves.add(0, new PeerAddressValve());
    tomcat.setEngineValves(valves);
  }

  /** Boot 4.2 puts its valve before all that a customizer can add, so this one takes it in. */
  @Override
  public void setContainer(@Nullable Container engine) {
    super.setContainer(engine);
    if (engine != null && engine.getPipeline().getFirst() instanceof RemoteIpValve first) {
      engine.getPipeline().removeValve(first);
      rewriter = first;
    }
  }

  @Override
  public void setNext(Valve next) {
    super.setNext(next);
    if (rewriter != null) {
      rewriter.setNext(next);
    }
  }

  @Override
  public void invoke(Request request, Response response) throws IOException, ServletException {
    Valve next = rewriter == null ? getNext() : rewriter;
    if (leadsToRewriting(next)) {
      List<String> forwardedFor =
          Collections.list(request.getHeaders(ServletRequestAdapter.FORWARDED_FOR));
      request.setAttribute(
          ServletRequestAdapter.ARRIVAL,
          new ServletRequestAdapter.OriginalPeer(request.getRemoteAddr(), forwardedFor));
    }
    next.invoke(request, response);
  }

  private static boolean leadsToRewriting(@Nullable Valve valve) {
    return valve != null && (valve instanceof RemoteIpValve || leadsToRewriting(valve.getNext()));
  }
}
