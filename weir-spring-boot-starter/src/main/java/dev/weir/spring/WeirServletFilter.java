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

/** Decides each servlet request in its own thread, and follows it to the end of its response. */
final class WeirServletFilter implements Filter {
  private final EmbeddedEngine weir;

  WeirServletFilter(EmbeddedEngine weir) {
    this.weir = weir;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse plain, FilterChain chain)
      throws IOException, ServletException {
    HttpServletResponse response = (HttpServletResponse) plain;
    EmbeddedCall call = weir.open(new ServletRequestAdapter(request));
    call.decide();
    EmbeddedResponse local = call.localResponse();
    if (local != null) {
      response.setStatus(local.status());
      local.headers().forEach(response::setHeader);
      response.setContentLength(local.body().length());
      response.getOutputStream().write(local.bytes());
      return;
    }
    try {
      call.forEachHeader(response::setHeader);
      chain.doFilter(request, response);
      if (request.isAsyncStarted()) {
        request.getAsyncContext().addListener(new AsyncCompletionListener(call, response));
      } else {
        call.completed(response.getStatus());
      }
    } catch (Throwable thrown) {
      broke(call, response, thrown);
      throw thrown;
    }
  }

  private static void broke(EmbeddedCall call, HttpServletResponse response, Throwable thrown) {
    if (!response.isCommitted()) {
      call.failed(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
    } else if (DisconnectedClientHelper.isClientDisconnectedException(thrown)) {
      call.clientDisconnected();
    } else {
      call.failed(response.getStatus());
    }
  }

  private record AsyncCompletionListener(EmbeddedCall call, HttpServletResponse response)
      implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) {
      call.completed(response.getStatus());
    }

    @Override
    public void onTimeout(AsyncEvent event) {
      if (!response.isCommitted()) {
        call.timedOut();
      }
    }

    /** Any other error still has to be turned into a response, and {@link #onComplete} sees how. */
    @Override
    public void onError(AsyncEvent event) {
      if (event.getThrowable() instanceof IOException) {
        call.clientDisconnected();
      }
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
      event.getAsyncContext().addListener(this);
    }
  }
}
