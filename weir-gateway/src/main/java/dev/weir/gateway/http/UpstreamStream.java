package dev.weir.gateway.http;

/** A server's side of a request. It is done when the server's response ends. */
public interface UpstreamStream extends HttpStream {
  /** Starts the request, with the method and the framing of the client's. */
  HeaderWriter startRequest(
      RequestHead request,
      String target,
      CharSequence host,
      UpstreamStream.ResponseListener listener);

  /** Receives a server's response. */
  interface ResponseListener extends HttpStream.BodyListener {
    /** The header section of the response, or of an interim one. */
    void onHead(ResponseHead response);

    /**
     * The response will not be completed. {@code cause} is one of a few fixed texts, for the log.
     */
    void onBroken(StreamFailure how, String cause);
  }
}
