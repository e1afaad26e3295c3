package dev.weir.gateway.http;

import io.netty.util.AsciiString;

/**
 * Takes the headers of an outgoing message, which go straight to the protocol's own form. Names and
 * values must be valid already, and none may be about framing or the connection.
 */
public interface HeaderWriter {
  void add(AsciiString name, CharSequence value);

  void add(AsciiString name, long value);

  /**
   * Completes the header section. Nothing else may be sent on this loop between its start and this.
   */
  void end();
}
