package dev.weir.spring;

import dev.weir.embedded.EmbeddedCall;
import dev.weir.embedded.EmbeddedEngine;
import dev.weir.embedded.EmbeddedResponse;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.util.DisconnectedClientHelper;

/** Decides each servlet request in its own thread, and follows it to the end of its answer. */
final class WeirServletFilter implements Filter {
  private final EmbeddedEngine weir;

  WeirServletFilter(EmbeddedEngine weir) {
    this.weir = weir;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse plain, FilterChain chain)
      throws IOException, ServletException {
    HttpServletResponse response = (HttpServletResponse) plain;
    EmbeddedCall flight = weir.open(new ServletRequestAdapter(request));
    flight.decide();
    EmbeddedResponse answer = flight.ownAnswer();
    if (answer != null) {
      response.setStatus(answer.status());
      answer.headers().forEach(response::setHeader);
      response.setContentLength(answer.body().length());
      response.getOutputStream().write(answer.bytes());
      return;
    }
    try {
      flight.forEachHeader(response::setHeader);
      chain.doFilter(request, response);
      if (request.isAsyncStarted()) {
        request.getAsyncContext().addListener(new AsyncEnd(flight, response));
      } else {
        flight.completed(response.getStatus());
      }
    } catch (Throwable thrown) {
      broke(flight, response, thrown);
      throw thrown;
    }
  }

  private static void broke(EmbeddedCall flight, HttpServletResponse response, Throwable thrown) {
    if (!response.isCommitted()) {
      flight.failed(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
    } else if (DisconnectedClientHelper.isClientDisconnectedException(thrown)) {
      flight.hungUp();
    } else {
      flight.failed(response.getStatus());
    }
  }

  private record AsyncEnd(EmbeddedCall flight, HttpServletResponse response)
      implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) {
      flight.completed(response.getStatus());
    }

    @Override
    public void onTimeout(AsyncEvent event) {
      if (!response.isCommitted()) {
        flight.timedOut();
      }
    }

    /** Any other error is still to be answered, and {@link #onComplete} sees how. */
    @Override
    public void onError(AsyncEvent event) {
      if (event.getThrowable() instanceof IOException) {
        flight.hungUp();
      }
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
      event.getAsyncContext().addListener(this);
    }
  }
}
