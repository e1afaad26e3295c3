package dev.weir.gateway.http;

/** A server's side of a request. It is done when the server's answer ends. */
public interface UpstreamStream extends HttpStream {
  /** Starts the request, with the method and the framing of the caller's. */
  HeaderWriter startRequest(
      RequestHead request, String target, CharSequence host, UpstreamStream.Listener listener);

  /** Hears a server's answer. */
  interface Listener extends HttpStream.Listener {
    /** The head of the answer, or of an interim one. */
    void onHead(ResponseHead response);

    /** The answer will not be completed. {@code cause} is one of a few fixed texts, for the log. */
    void onBroken(StreamFailure how, String cause);
  }
}
