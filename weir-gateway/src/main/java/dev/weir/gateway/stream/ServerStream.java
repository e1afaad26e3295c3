package dev.weir.gateway.stream;

/** A server's side of a request. It is done when the server's answer ends. */
public interface ServerStream extends Stream {
  /** Starts the request, with the method and the framing of the caller's. */
  HeadWriter startRequest(
      RequestHead request, String target, CharSequence host, ServerStream.Listener listener);

  /** Hears a server's answer. */
  interface Listener extends Stream.Listener {
    /** The head of the answer, or of an interim one. */
    void onHead(ResponseHead response);

    /** The answer will not be completed. */
    void onBroken(Breakage how);
  }
}
