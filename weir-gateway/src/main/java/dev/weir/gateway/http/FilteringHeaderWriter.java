package dev.weir.gateway.http;

import io.netty.util.AsciiString;
import java.util.function.Predicate;

/** Writes headers, except those that a policy sets or removes itself. */
public record FilteringHeaderWriter(HeaderWriter head, Predicate<AsciiString> leftOut)
    implements HeaderWriter {
  @Override
  public void add(AsciiString name, CharSequence value) {
    if (!leftOut.test(name)) {
      head.add(name, value);
    }
  }

  @Override
  public void add(AsciiString name, long value) {
    if (!leftOut.test(name)) {
      head.add(name, value);
    }
  }

  @Override
  public void end() {
    head.end();
  }
}
