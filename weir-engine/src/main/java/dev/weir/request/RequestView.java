package dev.weir.request;

import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** A lazy view of one request. Text is as it was sent, one char for each byte. */
public interface RequestView {
  String method();

  /** The path and query: {@code /a/b?c=d}, or {@code *}. */
  String target();

  /** The host that was asked for, with its port if one was sent. */
  @Nullable CharSequence host();

  /** The value of each header line with this lower-case name, in the order sent. */
  Iterator<? extends CharSequence> header(String name);

  /**
   * The same, with the spellings that have {@code _} for {@code -}, which CGI takes for this name.
   */
  default Iterator<? extends CharSequence> headerInAnySpelling(String name) {
    return header(name);
  }

  /** Whether a body follows. A protocol whose headers do not tell must say so itself. */
  default boolean hasBody() {
    Iterator<? extends CharSequence> lengths = header("content-length");
    return header("transfer-encoding").hasNext()
        || (lengths.hasNext() && !"0".contentEquals(lengths.next()));
  }

  /** The other end of the connection. */
  IpAddress peer();

  /** Whether the connection has TLS. */
  default boolean isSecure() {
    return false;
  }
}
